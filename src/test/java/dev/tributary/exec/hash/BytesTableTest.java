package dev.tributary.exec.hash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import org.junit.jupiter.api.Test;

class BytesTableTest {
  @Test
  void stringsWithTheSameHashKeepTheirOwnIds() {
    try (Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
        Scope scope = memory.open("test")) {
      Arena arena = scope.arena();
      BytesTable table = new BytesTable(new WordTable(arena), arena);
      byte[] text = "abcdefghijabcdefghijk".getBytes(UTF_8);
      Buffer data = arena.allocate(text.length);
      data.setBytes(0, text, 0, text.length);
      long hash = -1;

      assertThat(table.id(hash, data, 0, 10, true)).isEqualTo(0);
      assertThat(table.id(hash, data, 1, 10, true)).isEqualTo(1);
      assertThat(table.id(hash, data, 0, 9, true)).isEqualTo(2);
      assertThat(table.id(hash, data, 10, 10, false)).isEqualTo(0);
      assertThat(table.id(hash, data, 10, 9, false)).isEqualTo(2);
      assertThat(table.id(hash, data, 11, 10, false)).isEqualTo(-1);
    }
  }
}
