package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.IpcDecoder.corrupt;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import dev.tributary.batch.Type.Layout;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how an Arrow field becomes a column of a planned type. Null becomes any type, text and
 * binary become either, nested types convert member by member, and {@link NumberReaders} has the
 * rest.
 */
final class ColumnReaders {
  private final String column;
  private final Dictionaries dictionaries;
  private final NumberReaders numbers;

  ColumnReaders(String column, Dictionaries dictionaries) {
    this.column = column;
    this.dictionaries = dictionaries;
    this.numbers = new NumberReaders(column);
  }

  ColumnReader of(Field field, Type type) {
    ColumnReader reader = plain(field, type);
    DictionaryEncoding encoding = field.getDictionary();
    if (reader != null && encoding != null) {
      ColumnReader indexes = numbers.of(encoding.getIndexType(), Type.BIGINT);
      reader =
          indexes == null ? null : dictionaries.declare(encoding.getId(), indexes, reader, type);
    }
    if (reader == null) {
      throw new QueryException(
          QueryException.Code.SCHEMA_CHANGED,
          "The source sent column '%s' as %s, where %s was planned"
              .formatted(column, ArrowTypes.text(field), type));
    }
    return reader;
  }

  private @Nullable ColumnReader plain(Field field, Type type) {
    return switch (field.getType()) {
      case ArrowType.Null _ -> body -> nulls(type, body.nullNode(), body.arena());
      case ArrowType _ when type.kind() == Kind.NULL -> discarding(field);
      case ArrowType.Bool _ when type.kind() == Kind.BOOLEAN ->
          body -> {
            Body.Node node = body.node();
            return Column.fixed(type, node.rows(), node.validity(), body.bits(node.rows()));
          };
      case ArrowType sent when type.layout() == Layout.BYTES -> BytesReaders.of(sent, type);
      case ArrowType.List _, ArrowType.LargeList _, ArrowType.FixedSizeList _, ArrowType.Map _ ->
          type.layout() == Layout.LIST && field.getChildren().size() == 1
              ? list(field, type)
              : null;
      case ArrowType.Struct _ ->
          type.kind() == Kind.STRUCT && field.getChildren().size() == type.children().size()
              ? struct(field, type)
              : null;
      case ArrowType sent -> numbers.of(sent, type);
    };
  }

  /** A source may give a bare NULL some type of its own. */
  private @Nullable ColumnReader discarding(Field field) {
    Type sent = ArrowTypes.type(field);
    ColumnReader reader = sent == null ? null : plain(field, sent);
    return reader == null
        ? null
        : body -> nulls(Type.NULL, reader.read(body).length(), body.arena());
  }

  private ColumnReader list(Field field, Type type) {
    ColumnReader elements = of(field.getChildren().getFirst(), type.child(0));
    if (field.getType() instanceof ArrowType.FixedSizeList fixed) {
      return body -> {
        Body.Node node = body.node();
        Column child = elements.read(body);
        Buffer offsets = body.evenOffsets(node.rows(), fixed.getListSize(), child.length());
        return Column.nested(type, node.rows(), node.validity(), offsets, List.of(child));
      };
    }
    boolean large = field.getType() instanceof ArrowType.LargeList;
    return body -> {
      Body.Node node = body.node();
      Buffer offsets = body.offsets(node.rows(), large);
      Column child = elements.read(body);
      if (offsets.getInt(node.rows()) > child.length()) {
        throw corrupt("a list overruns its elements");
      }
      return Column.nested(type, node.rows(), node.validity(), offsets, List.of(child));
    };
  }

  private ColumnReader struct(Field field, Type type) {
    List<ColumnReader> members = new ArrayList<>();
    for (int i = 0; i < type.children().size(); i++) {
      members.add(of(field.getChildren().get(i), type.child(i)));
    }
    return body -> {
      Body.Node node = body.node();
      List<Column> children = new ArrayList<>();
      for (ColumnReader member : members) {
        Column child = member.read(body);
        if (child.length() < node.rows()) {
          throw corrupt("a struct is longer than its member");
        }
        children.add(child.head(node.rows()));
      }
      return Column.nested(type, node.rows(), node.validity(), body.arena().allocate(0), children);
    };
  }

  private static Column nulls(Type type, int rows, Arena arena) {
    ColumnBuilder builder = new ColumnBuilder(type, rows, arena);
    for (int i = 0; i < rows; i++) {
      builder.appendNull();
    }
    return builder.build();
  }
}
