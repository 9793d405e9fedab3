package dev.tributary.source.cassandra;

import static com.google.common.base.Preconditions.checkArgument;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.data.CqlVector;
import com.datastax.oss.driver.api.core.data.GettableByIndex;
import com.datastax.oss.driver.api.core.data.SettableByIndex;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.google.common.collect.Streams;
import dev.tributary.batch.Timestamps;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Types and values as the driver has them. */
final class DriverValues {
  private DriverValues() {}

  static CqlType typeOf(DataType type, int decimalScale) {
    return switch (type) {
      case MapType map ->
          CqlType.map(
              typeOf(map.getKeyType(), decimalScale), typeOf(map.getValueType(), decimalScale));
      case ContainerType list -> CqlType.list(typeOf(list.getElementType(), decimalScale));
      case TupleType _, UserDefinedType _ -> {
        List<Member> fields = new ArrayList<>();
        for (DataType field : fieldTypes(type)) {
          String name =
              type instanceof UserDefinedType named
                  ? named.getFieldNames().get(fields.size()).asInternal()
                  : "item" + fields.size();
          fields.add(new Member(name, name, typeOf(field, decimalScale)));
        }
        yield CqlType.struct(fields);
      }
      case CustomType _ -> CqlType.scalar(Kind.BLOB, decimalScale);
      default ->
          CqlType.scalar(
              Kind.valueOf(type.asCql(false, false).toUpperCase(Locale.ROOT)), decimalScale);
    };
  }

  /** A scalar, as the class that the driver encodes as this type. */
  static Object scalar(Kind kind, Object value) {
    return switch (kind) {
      case TINYINT -> Byte.valueOf(((Long) value).byteValue());
      case SMALLINT -> Short.valueOf(((Long) value).shortValue());
      case INT -> Integer.valueOf(((Long) value).intValue());
      case VARINT -> ((BigDecimal) value).toBigIntegerExact();
      case DECIMAL -> new BigDecimal(((BigDecimal) value).stripTrailingZeros().toPlainString());
      case FLOAT -> Float.valueOf(((Double) value).floatValue());
      case TIMESTAMP -> Instant.ofEpochMilli(CqlType.millis(value));
      case DATE -> LocalDate.ofEpochDay((Long) value);
      case TIME -> LocalTime.parse((String) value);
      case DURATION -> CqlDuration.from((String) value);
      case UUID, TIMEUUID -> UUID.fromString((String) value);
      case INET -> InetAddress.ofLiteral((String) value);
      case BLOB -> ByteBuffer.wrap((byte[]) value);
      default -> value;
    };
  }

  /** Sets the value at a position of a statement or a struct, whose type is {@code type}. */
  static void set(SettableByIndex<?> target, int index, CqlType type, @Nullable Object value) {
    DataType stored = target.getType(index);
    TypeCodec<@Nullable Object> codec = target.codecRegistry().codecFor(stored);
    // The targets that are given here change in place.
    var _ = target.set(index, value == null ? null : encode(type, stored, value), codec);
  }

  /** The value at a position of a row or a struct. */
  static @Nullable Object get(GettableByIndex source, int index, CqlType type) {
    // The driver would give an empty collection for a null.
    Object value = source.isNull(index) ? null : source.getObject(index);
    return value == null ? null : decode(type, value);
  }

  private static Object encode(CqlType type, DataType stored, Object value) {
    if (!(value instanceof List<?> items)) {
      return scalar(type.kind(), value);
    }
    return switch (stored) {
      case MapType map -> {
        CqlType entry = type.item(0);
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (Object item : items) {
          List<?> pair = (List<?>) item;
          entries.put(
              encode(entry.item(0), map.getKeyType(), pair.get(0)),
              encode(entry.item(1), map.getValueType(), pair.get(1)));
        }
        yield entries;
      }
      case ContainerType container -> {
        List<Object> elements = new ArrayList<>();
        items.forEach(item -> elements.add(encode(type.item(0), container.getElementType(), item)));
        if (stored instanceof VectorType vector) {
          checkArgument(
              elements.size() == vector.getDimensions(),
              "a vector must have %s elements",
              vector.getDimensions());
          yield CqlVector.newInstance(elements);
        }
        yield stored instanceof SetType ? new LinkedHashSet<>(elements) : elements;
      }
      default -> {
        SettableByIndex<?> struct =
            stored instanceof TupleType tuple
                ? tuple.newValue()
                : ((UserDefinedType) stored).newValue();
        for (int i = 0; i < items.size(); i++) {
          set(struct, i, type.item(i), items.get(i));
        }
        yield struct;
      }
    };
  }

  private static Object decode(CqlType type, Object value) {
    return switch (type.kind()) {
      case ASCII, TEXT, BOOLEAN, BIGINT, COUNTER, DOUBLE -> value;
      case TINYINT, SMALLINT, INT -> Long.valueOf(((Number) value).longValue());
      case VARINT -> type.number(new BigDecimal((BigInteger) value));
      case DECIMAL -> type.number((BigDecimal) value);
      case FLOAT -> Double.valueOf(((Float) value).doubleValue());
      case TIMESTAMP -> Long.valueOf(Timestamps.toNanos((Instant) value));
      case DATE -> Long.valueOf(((LocalDate) value).toEpochDay());
      case TIME -> CqlType.TIME_OF_DAY.format((LocalTime) value);
      case DURATION, UUID, TIMEUUID -> value.toString();
      case INET -> ((InetAddress) value).getHostAddress();
      case BLOB -> {
        byte[] bytes = new byte[((ByteBuffer) value).remaining()];
        ((ByteBuffer) value).duplicate().get(bytes);
        yield bytes;
      }
      case LIST -> items(Streams.stream((Iterable<?>) value), _ -> type.item(0));
      case MAP ->
          ((Map<?, ?>) value)
              .entrySet().stream()
                  .map(it -> items(Stream.of(it.getKey(), it.getValue()), type.item(0)::item))
                  .toList();
      case STRUCT -> {
        List<@Nullable Object> fields = new ArrayList<>();
        type.members()
            .forEach(it -> fields.add(get((GettableByIndex) value, fields.size(), it.type())));
        yield fields;
      }
    };
  }

  private static List<@Nullable Object> items(Stream<?> stored, IntFunction<CqlType> types) {
    List<@Nullable Object> items = new ArrayList<>();
    stored.forEach(
        item -> items.add(item == null ? null : decode(types.apply(items.size()), item)));
    return items;
  }

  private static List<DataType> fieldTypes(DataType struct) {
    return struct instanceof TupleType tuple
        ? tuple.getComponentTypes()
        : ((UserDefinedType) struct).getFieldTypes();
  }
}
