package dev.tributary.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.QueryException;
import dev.tributary.fuzz.FuzzTarget;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MemoryTable;
import java.util.List;

/** The grammar with its placeholders, the validator and the planner, from the corpus's queries. */
final class SqlFuzz implements FuzzTarget {
  private final List<SourceTable> tables =
      Corpus.tables().stream()
          .filter(TableData::isFlat)
          .<SourceTable>map(
              table -> new MemoryTable(List.of(table.name()), table.fields(), List.of(), 1))
          .toList();

  @Override
  public List<byte[]> seeds() {
    return Corpus.examples().stream().map(example -> example.sql().getBytes(UTF_8)).toList();
  }

  @Override
  public void accept(byte[] input) {
    try {
      PreparedQuery.prepare(new String(input, UTF_8), tables, true);
    } catch (QueryException refused) {
      // A caller gets its message; anything else would be an internal error.
    }
  }
}
