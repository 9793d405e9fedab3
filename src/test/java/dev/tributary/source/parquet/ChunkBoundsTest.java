package dev.tributary.source.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.files.Bounds;
import java.util.HexFormat;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Statistics that today's writers no longer give, or seldom do. */
class ChunkBoundsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      textBlock =
          """
          old signed,          INT32,      ,                 true,  ffffffff, 02000000, -1, 2
          old unsigned,        INT32,      UINT_32,          true,  01000000, 02000000, ,
          old text,            BYTE_ARRAY, UTF8,             true,  61,       62,       ,
          unsigned,            INT32,      UINT_32,          false, 01000000, ffffffff, 1, 4294967295
          reversed,            INT32,      UINT_32,          false, ffffffff, 01000000, ,
          cut in a character,  BYTE_ARRAY, UTF8,             false, 61,       62c4,     a,
          NaN as the least,    FLOAT,      ,                 false, 0000c07f, 0000803f, ,
          NaN left out,        FLOAT,      ,                 false, 0000803f, 00000040, 1.0,
          time beyond range,   INT64,      TIMESTAMP_MILLIS, false, 0100000000000000, ffffffffffffff7f, 1000000,
          """)
  void onlyWhatIsCertainBoundsAColumn(
      String name,
      Type type,
      ConvertedType meaning,
      boolean old,
      String min,
      String max,
      String least,
      String greatest) {
    SchemaElement leaf =
        new SchemaElement(name)
            .setType(type)
            .setConverted_type(meaning)
            .setRepetition_type(FieldRepetitionType.OPTIONAL);
    Node node =
        new SchemaTree(List.of(new SchemaElement("root").setNum_children(1), leaf))
            .columns.getFirst();
    byte[] low = HexFormat.of().parseHex(min);
    byte[] high = HexFormat.of().parseHex(max);
    Statistics statistics =
        old
            ? new Statistics().setMin(low).setMax(high)
            : new Statistics().setMin_value(low).setMax_value(high);
    Footer.Chunk chunk = new Footer.Chunk(4, 1, CompressionCodec.UNCOMPRESSED, 9, statistics);

    Bounds bounds =
        ChunkBounds.of(
            Wanted.byName(node, node.type()),
            new Footer.Group(0, 9, List.of(chunk)),
            Footer.Writer.OTHER);

    assertThat(String.valueOf(bounds.least())).isEqualTo(String.valueOf(least));
    assertThat(String.valueOf(bounds.greatest())).isEqualTo(String.valueOf(greatest));
    assertThat(bounds.mayBeNull() && bounds.mayHaveValue()).as("NULLs are not counted").isTrue();
  }
}
