import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import graphql.language.FloatValue;
import graphql.language.IntValue;
import graphql.language.StringValue;
import graphql.schema.Coercing;
import graphql.schema.CoercingParseLiteralException;
import graphql.schema.CoercingParseValueException;
import graphql.schema.GraphQLScalarType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Stargate's scalars, between JSON and the driver's classes. */
final class Scalars {
  static final Map<DataType, GraphQLScalarType> ALL = new HashMap<>();

  /** With these, a fraction counts milliseconds: .5 is 5 ms, and .123456 is refused. */
  private static final ThreadLocal<List<SimpleDateFormat>> TIMESTAMPS =
      ThreadLocal.withInitial(
          () ->
              Stream.of(".SSSXXX", "XXX", ".SSS", "")
                  .map(end -> new SimpleDateFormat("yyyy-MM-dd'T'HH:mm:ss" + end))
                  .peek(format -> format.setLenient(false))
                  .toList());

  static {
    ALL.put(DataTypes.TEXT, graphql.Scalars.GraphQLString);
    ALL.put(DataTypes.BOOLEAN, graphql.Scalars.GraphQLBoolean);
    ALL.put(DataTypes.INT, graphql.Scalars.GraphQLInt);
    ALL.put(DataTypes.DOUBLE, graphql.Scalars.GraphQLFloat);
    add(DataTypes.TINYINT, "TinyInt", it -> Byte.valueOf(it.toString()), it -> it);
    add(DataTypes.SMALLINT, "SmallInt", it -> Short.valueOf(it.toString()), it -> it);
    add(DataTypes.FLOAT, "Float32", it -> ((Number) it).floatValue(), it -> it);
    add(DataTypes.BIGINT, "BigInt", it -> Long.valueOf(it.toString()), Object::toString);
    add(DataTypes.COUNTER, "Counter", it -> Long.valueOf(it.toString()), Object::toString);
    add(DataTypes.VARINT, "Varint", it -> new BigInteger(it.toString()), Object::toString);
    add(DataTypes.DECIMAL, "Decimal", it -> new BigDecimal((String) it), Object::toString);
    add(DataTypes.ASCII, "Ascii", it -> (String) it, it -> it);
    add(DataTypes.UUID, "Uuid", it -> UUID.fromString((String) it), Object::toString);
    add(DataTypes.TIMEUUID, "TimeUuid", it -> UUID.fromString((String) it), Object::toString);
    add(DataTypes.DURATION, "Duration", it -> CqlDuration.from((String) it), Object::toString);
    add(DataTypes.DATE, "Date", it -> LocalDate.parse((String) it), Object::toString);
    add(
        DataTypes.TIME,
        "Time",
        it -> LocalTime.parse((String) it),
        it -> ((LocalTime) it).format(DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSSSSS")));
    add(
        DataTypes.INET,
        "Inet",
        it -> InetAddress.ofLiteral((String) it),
        it -> ((InetAddress) it).getHostAddress());
    add(
        DataTypes.BLOB,
        "Blob",
        it -> ByteBuffer.wrap(Base64.getDecoder().decode((String) it)),
        it -> UTF_8.decode(Base64.getEncoder().encode(((ByteBuffer) it).duplicate())).toString());
    add(
        DataTypes.TIMESTAMP,
        "Timestamp",
        Scalars::timestamp,
        it -> TIMESTAMPS.get().getFirst().format(Date.from((Instant) it)));
  }

  private Scalars() {}

  private static Instant timestamp(Object input) {
    if (!(input instanceof String text)) {
      return Instant.ofEpochMilli(Long.parseLong(input.toString()));
    }
    for (SimpleDateFormat format : TIMESTAMPS.get()) {
      ParsePosition position = new ParsePosition(0);
      Date date = format.parse(text, position);
      if (date != null && position.getIndex() == text.length()) {
        return date.toInstant();
      }
    }
    throw new IllegalArgumentException("Cannot parse Timestamp value");
  }

  @SuppressWarnings("deprecation")
  private static void add(
      DataType type, String name, UnaryOperator<Object> parse, UnaryOperator<Object> format) {
    Coercing<Object, Object> coercing =
        new Coercing<>() {
          @Override
          public Object serialize(Object value) {
            return format.apply(value);
          }

          @Override
          public Object parseValue(Object input) {
            try {
              return parse.apply(input);
            } catch (RuntimeException e) {
              throw new CoercingParseValueException(e.getMessage());
            }
          }

          @Override
          public Object parseLiteral(Object input) {
            try {
              return parse.apply(
                  switch (input) {
                    case IntValue number -> number.getValue();
                    case FloatValue number -> number.getValue();
                    default -> ((StringValue) input).getValue();
                  });
            } catch (RuntimeException e) {
              throw new CoercingParseLiteralException(e.getMessage());
            }
          }
        };
    ALL.put(type, GraphQLScalarType.newScalar().name(name).coercing(coercing).build());
  }
}
