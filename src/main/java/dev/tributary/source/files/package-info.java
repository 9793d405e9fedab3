/**
 * What the sources that read files share: where the files are ({@code SourceFiles}, {@code
 * FileSet}), which of them a query can skip ({@code Sieve}), and the reading of {@code Part}s side
 * by side.
 */
@NullMarked
package dev.tributary.source.files;

import org.jspecify.annotations.NullMarked;
