package dev.tributary.batch.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.BytesTable.Spans;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BytesTableTest {
  @Test
  void stringsWithTheSameHashKeepTheirOwnIds() {
    try (Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      Arena arena = scope.arena();
      BytesTable table = new BytesTable(new WordTable(arena), arena);
      ColumnBuilder builder = new ColumnBuilder(Type.VARCHAR, 0, arena);
      List.of("abcdefghij", "bcdefghija", "abcdefghi", "abcdefghij", "abcdefghi", "bcdefghijk")
          .forEach(builder::append);
      Column text = builder.build();
      Spans spans = new Spans(text.values(), text.data(), 1);
      long hash = -1;

      assertThat(IntStream.range(0, 6).map(row -> table.id(hash, spans, row, row < 3)))
          .containsExactly(0, 1, 2, 0, 2, -1);
    }
  }

  @Test
  void findingPassesOverAnotherStringThatHasTheHash() {
    try (Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      Arena arena = scope.arena();
      BytesTable table = new BytesTable(new WordTable(arena), arena);
      Column text =
          new ColumnBuilder(Type.VARCHAR, 0, arena)
              .append("abcdefghij")
              .append("intruders")
              .build();
      Spans spans = new Spans(text.values(), text.data(), 1);
      long hash = BytesTable.word(text.data(), 0, 10);
      table.id(hash, spans, 1, true);

      assertThat(table.find(spans, 0, 1, arena.allocate(8))).containsExactly(-1);
      table.id(hash, spans, 0, true);
      assertThat(table.find(spans, 0, 1, arena.allocate(8))).containsExactly(1);
    }
  }
}
