package dev.tributary.api;

import dev.tributary.pipeline.Statement;
import dev.tributary.sql.Statement.Mode;
import java.util.OptionalLong;

/** What a caller asks to run. Unless {@code mode} is to explain, the SQL's own mode holds. */
record Order(Caller caller, Statement statement, OptionalLong maxRows, Mode mode) {
  /** The same, with a row cap of no more than this. */
  Order atMost(long rows) {
    long cap = Math.min(rows, maxRows.orElse(rows));
    return new Order(caller, statement, OptionalLong.of(cap), mode);
  }

  /** The {@code pipeline} label of its metrics. */
  String label() {
    return statement instanceof Statement.Call call ? call.pipeline() : Metrics.AD_HOC;
  }
}
