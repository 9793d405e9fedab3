package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NarrowDecimalsTest {
  private static final List<String> TERMS =
      List.of("price", "rate", "small", "quantity", "wide", "1", "0.5", "100000");
  private static String database;

  @BeforeAll
  static void createTable() {
    database =
        Fixture.create(
            """
            CREATE TABLE {db}.d (size Int8, price Decimal(15, 2), rate Nullable(Decimal(18, 3)), small Decimal(6, 1),
              quantity Int64, wide Decimal(20, 1)) ENGINE = MergeTree ORDER BY size;
            INSERT INTO {db}.d VALUES (1, 12.34, 0.075, -3.5, 7, 2.5), (1, -0.01, NULL, 99.9, -2, 0),
              (2, 40000000.01, 9000.125, 99999.9, 3000000, 1), (2, -30370004.99, -1, -99999.9, -1, 8),
              (3, 99999999999.99, -99999999.999, 1, 92233720368, -99999999999.9)""");
  }

  @Test
  void ordinaryAmountsAreMultipliedIn64BitsAndLargeOnesStillAddUp() {
    try (Sources sources = new Sources(Role.READ_ONLY)) {
      Queries queries = sources.queries(database, "d");
      String sum = "SELECT sum(price * (1 - rate) * quantity) FROM d WHERE size = ";
      Queries.Result ordinary = queries.pushed(sum + 1);
      assertThat(ordinary.statement()).doesNotContain("Decimal128", "Decimal256");
      assertThat(ordinary.value()).isEqualTo(new BigDecimal("79.90150"));
      BigDecimal large =
          new BigDecimal("99999999999.99")
              .multiply(new BigDecimal("100000000.999"))
              .multiply(new BigDecimal("92233720368"));
      assertThat(queries.pushed(sum + 3).value()).isEqualTo(large);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"COMPILING", "UNUSUAL"})
  void sumsAgreeWithTheEnginesOnEitherSideOfAnOverflow(Role role) {
    Random random = new Random(1);
    try (Sources sources = new Sources(role)) {
      Queries queries = sources.queries(database, "d");
      for (int i = 0; i < 60; i++) {
        String term = "(" + operation(random, term(random)) + ")";
        String select = i % 2 == 0 ? "SELECT sum(%s) FROM d" : "SELECT size, sum(%s) FROM d";
        String rest = " WHERE size <= " + (1 + i % 3) + (i % 2 == 0 ? "" : " GROUP BY size");
        String value = "price " + operator(random) + " " + term;
        String sql = select.formatted(i % 5 < 2 ? "round(" + value + ", 1)" : value) + rest;
        assertThat(queries.same(sql).whole()).as(sql).isTrue();
      }
    }
  }

  private static String operation(Random random, String left) {
    return left + " " + operator(random) + " " + term(random);
  }

  private static char operator(Random random) {
    return "+-**".charAt(random.nextInt(4));
  }

  private static String term(Random random) {
    return TERMS.get(random.nextInt(TERMS.size()));
  }
}
