package dev.tributary.source.clickhouse.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.fuzz.FuzzTarget;
import java.util.List;
import java.util.stream.Stream;

/** Each input is split as a type's name. It is also a member's name and a label inside one. */
final class TypeNameFuzz implements FuzzTarget {
  @Override
  public List<byte[]> seeds() {
    return Stream.of("Map(String, Tuple(`a b` Decimal(9, 2), c Enum8('(' = 1)))", "a`b'c\\")
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  public void accept(byte[] input) {
    String text = new String(input, UTF_8);
    TypeName.parse(text).arguments().forEach(TypeName::nameLength);
    String name =
        "Array(Tuple(%s Enum8(%s = 1), z Int8))".formatted(quoted(text, '`'), quoted(text, '\''));
    assertThat(StoredType.column("c", name).type())
        .isEqualTo(
            Type.list(
                Type.struct(List.of(new Field(text, Type.VARCHAR), new Field("z", Type.BIGINT)))));
  }

  /** As ClickHouse prints a name or a string. */
  private static String quoted(String text, char quote) {
    String special = "\b\f\n\r\t\0\\" + quote;
    String letters = "bfnrt0\\" + quote;
    StringBuilder printed = new StringBuilder().append(quote);
    for (int i = 0; i < text.length(); i++) {
      int escape = special.indexOf(text.charAt(i));
      printed.append(escape < 0 ? "" + text.charAt(i) : "\\" + letters.charAt(escape));
    }
    return printed.append(quote).toString();
  }
}
