package dev.tributary.source.files;

import dev.tributary.source.SourceQuery;

/**
 * What a scan's condition asks of one column alone.
 *
 * @param exact whether the read must leave out every row that does not pass. Otherwise the engine
 *     tests the rows again, and a value on which the selector fails is no failure of the query.
 * @param onlyTested whether nothing else uses the column, so that the read may give it as NULL
 */
public record ColumnTest(SourceQuery.Selector selector, boolean exact, boolean onlyTested) {}
