package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.source.mysql.MySql;
import dev.tributary.source.postgres.Postgres;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Answers made by hand, which a real server does not cut up or get wrong on request. */
class WireTest {
  private static final String POSTGRES_ROWS =
      "54 0000001a 0001 7600 00000000 0000 00000019 ffff ffffffff 0000"
          + "44 0000000c 0001 00000002 6869"
          + "44 0000000a 0001 ffffffff"
          + "5a 00000005 49";
  private static final String MYSQL_COLUMN =
      "01000001 01" + "14000002 00 00 00 00 0176 00 0c 2d00 10000000 fd 0000 00 0000";

  private final List<Rows> parts = new ArrayList<>();

  @Test
  void anAnswerReadsTheSameHoweverItIsCutUp() {
    String mysql = MYSQL_COLUMN + "03000003 026869" + "01000004 fb" + "07000005 fe000002000000";
    for (int step = 1; step < 20; step++) {
      assertThat(feed(new Postgres(), POSTGRES_ROWS, step)).containsExactly("5a0000000549");
      assertThat(Rows.texts(parts, 0)).containsExactly(List.of("hi"), List.of(""));
      assertThat(feed(new MySql(), mysql, step)).containsExactly("0700000500000002000000");
      assertThat(Rows.texts(parts, 0)).containsExactly(List.of("hi"), List.of(""));
    }
  }

  @Test
  void aRequestForALocalFileNeverReachesTheClient() {
    assertThatThrownBy(() -> feed(new MySql(), "02000001 fb78", 9))
        .hasMessageContaining("local file");
  }

  @Test
  void theOldEndOfColumnsIsNotTakenForTheEndOfRows() {
    assertThatThrownBy(() -> feed(new MySql(), MYSQL_COLUMN + "05000003 fe00000200", 9))
        .hasMessageContaining("older");
  }

  /** Gives what was passed on to the client. */
  private List<String> feed(Product product, String hex, int step) {
    parts.clear();
    Wire wire = product.wire();
    wire.expect(parts::add);
    EmbeddedChannel channel = new EmbeddedChannel(wire);
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    for (int at = 0; at < bytes.length; at += step) {
      channel.writeInbound(Unpooled.copiedBuffer(bytes, at, Math.min(step, bytes.length - at)));
    }
    return channel.inboundMessages().stream().map(m -> ByteBufUtil.hexDump((ByteBuf) m)).toList();
  }
}
