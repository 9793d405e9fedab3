package dev.tributary.plan;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A validated query over a snapshot of tables. Safe on any thread. */
public final class PreparedQuery {
  private PreparedQuery() {}

  /**
   * Parses, validates and optimises. It takes milliseconds, so not on an event loop.
   *
   * @param pushdown false leaves sources only their scans
   * @throws dev.tributary.sql.SqlException if the SQL is refused
   */
  public static PreparedQuery prepare(String sql, List<SourceTable> tables, boolean pushdown) {
    throw new UnsupportedOperationException();
  }

  /** Each parameter's type, in order of appearance; NULL where the SQL accepts any scalar. */
  public Map<String, Type> parameters() {
    throw new UnsupportedOperationException();
  }

  /** The result's columns. Those computed from a numeric parameter may differ once it is bound. */
  public List<Field> fields() {
    throw new UnsupportedOperationException();
  }

  /** The tables that the query reads. */
  public List<SourceTable> tables() {
    throw new UnsupportedOperationException();
  }

  /**
   * Binds a request's values, each a String, a BigDecimal, a Boolean or null. It completes at once
   * unless these kinds of values are new, when the query is planned for them on {@code workers}.
   * Fails with a {@link ParameterException} if one is missing or does not fit.
   */
  public Uni<BoundQuery> bind(Map<String, @Nullable Object> values, Executor workers) {
    throw new UnsupportedOperationException();
  }
}
