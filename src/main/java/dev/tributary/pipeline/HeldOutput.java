package dev.tributary.pipeline;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.OutputTable;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** A table to write to. It keeps its source open until it is closed, whatever is reloaded. */
public final class HeldOutput implements AutoCloseable {
  /** A name that is no output's. */
  public static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean sourceExists;

    private Refusal(String message, boolean sourceExists) {
      super(message);
      this.sourceExists = sourceExists;
    }

    public boolean sourceExists() {
      return sourceExists;
    }

    @Override
    public String getMessage() {
      return String.valueOf(super.getMessage());
    }
  }

  private final Snapshot snapshot;
  private final OutputTable table;

  private HeldOutput(Snapshot snapshot, OutputTable table) {
    this.snapshot = snapshot;
    this.table = table;
  }

  /** The tables that may be written to, of the sources that have answered. */
  public static List<OutputTable> all(Snapshot snapshot) {
    return snapshot.sources().stream()
        .filter(entry -> entry.definition().writable())
        .flatMap(entry -> entry.knownTables().stream())
        .filter(OutputTable.class::isInstance)
        .map(OutputTable.class::cast)
        .toList();
  }

  /** The source of this name, or a {@link Refusal} if it is known to be no output. */
  public static Snapshot.Entry check(Snapshot snapshot, String name) {
    Snapshot.Entry entry =
        snapshot.sources().stream()
            .filter(source -> source.definition().name().equals(name))
            .findAny()
            .orElseThrow(() -> new Refusal("There is no source '" + name + "'", false));
    if (entry.tables() != null
        && entry.knownTables().stream().noneMatch(OutputTable.class::isInstance)) {
      throw new Refusal("Source '" + name + "' is of a type that cannot be written to", true);
    }
    if (!entry.definition().writable()) {
      throw new Refusal("Source '" + name + "' does not have access_mode: read_write", true);
    }
    return entry;
  }

  /**
   * The table as it was last seen. It does not block.
   *
   * @throws QueryException if the source has never answered
   */
  public static HeldOutput of(Registry registry, String name) {
    Snapshot snapshot = registry.acquire();
    try {
      Snapshot.Entry entry = check(snapshot, name);
      if (entry.tables() == null) {
        throw silent(entry.source());
      }
      return new HeldOutput(snapshot, (OutputTable) entry.knownTables().getFirst());
    } catch (RuntimeException e) {
      snapshot.release();
      throw e;
    }
  }

  /** Reads the source's schema again. It fails if the source does not give it. */
  public static Uni<Void> refresh(Registry registry, String name) {
    OpenSource source = check(registry.current(), name).source();
    return registry
        .refresh(List.of(source))
        .invoke(
            () -> {
              if (source.lastReadFailed()) {
                throw silent(source);
              }
            });
  }

  private static QueryException silent(OpenSource source) {
    return new QueryException(
        Code.SOURCE_UNAVAILABLE,
        "Source '%s' did not give its table: %s".formatted(source.name(), source.problem()));
  }

  public OutputTable table() {
    return table;
  }

  @Override
  public void close() {
    snapshot.release();
  }
}
