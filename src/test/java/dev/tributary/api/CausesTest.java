package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.QueryException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CausesTest {
  @ParameterizedTest
  @CsvSource({
    "INVALID_VALUE, sql, true",
    "INVALID_VALUE, metadata, false",
    "INVALID_VALUE, pipeline:*, false",
    "SOURCE_FAILED, sql, true",
    "SOURCE_FAILED, metadata, true",
    "SOURCE_FAILED, pipeline:*, false",
    "SOURCE_UNAVAILABLE, metadata, true",
    "SOURCE_UNAVAILABLE, explain, false",
    "SCHEMA_CHANGED, metadata, true",
    "SCHEMA_CHANGED, job:*, false",
    "INVALID_PARAMETER, pipeline:*, true",
    "TIMEOUT, pipeline:*, true"
  })
  void causeIsToldOnlyWithTheRightToWhatItMayQuote(
      QueryException.Code code, String right, boolean told) {
    Caller caller = new Caller("ada", Rights.parse(List.of(right)), Map.of());
    ApiError error = ApiError.of(new QueryException(code, "'private'"), caller, "r-1");
    assertThat(String.valueOf(error.getMessage()).contains("private")).isEqualTo(told);
  }
}
