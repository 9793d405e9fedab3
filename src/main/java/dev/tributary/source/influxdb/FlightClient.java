package dev.tributary.source.influxdb;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.source.ipc.IpcDecoder;
import dev.tributary.source.ipc.IpcMessage;
import io.grpc.Status.Code;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.flight.impl.Flight.FlightDescriptor;
import org.apache.arrow.flight.impl.Flight.FlightInfo;
import org.apache.arrow.flight.impl.Flight.Ticket;

/**
 * InfluxDB's two Flight calls, for one identity. Messages are built from field numbers, because the
 * generated classes load their descriptors by reflection.
 */
record FlightClient(GrpcClient grpc, Identity identity) {
  private static final String SERVICE = "/arrow.flight.protocol.FlightService/";
  private static final ByteString STATEMENT_QUERY =
      ByteString.copyFromUtf8(
          "type.googleapis.com/arrow.flight.protocol.sql.CommandStatementQuery");

  /**
   * The Arrow schema of a query's result, by GetFlightInfo. Fails with a {@link QueryException}.
   */
  Uni<byte[]> schema(String source, String sql) {
    ByteString statement = field(1, ByteString.copyFromUtf8(sql));
    ByteString any = field(1, STATEMENT_QUERY).concat(field(2, statement));
    ByteString descriptor =
        field(
                FlightDescriptor.TYPE_FIELD_NUMBER,
                UnknownFieldSet.Field.newBuilder()
                    .addVarint(FlightDescriptor.DescriptorType.CMD_VALUE))
            .concat(field(FlightDescriptor.CMD_FIELD_NUMBER, any));
    return call("GetFlightInfo", descriptor)
        .collect()
        .in(Buffer::buffer, FlightClient::appendBounded)
        .map(FlightClient::schemaOf)
        .ifNoItem()
        .after(grpc.timeout())
        .failWith(
            () ->
                new GrpcStatus(
                    Code.UNAVAILABLE, "no answer in " + grpc.timeout().toMillis() + " ms", null))
        .onFailure(GrpcStatus.class)
        .transform(status -> Failures.ofSchema(status, source, grpc.endpoint()));
  }

  /**
   * A query's rows, by one DoGet with InfluxDB's own JSON ticket. A failed call is a {@link
   * GrpcStatus}.
   */
  Multi<Batch> rows(String sql, List<Field> fields, Scope scope, LongConsumer received) {
    String ticket =
        JsonNodeFactory.instance
            .objectNode()
            .put("database", identity.database())
            .put("sql_query", sql)
            .put("query_type", "sql")
            .toString();
    Multi<Buffer> bytes =
        call("DoGet", field(Ticket.TICKET_FIELD_NUMBER, ByteString.copyFromUtf8(ticket)))
            .invoke(chunk -> received.accept(chunk.length()));
    return IpcDecoder.decode(scope, scope.pipe(bytes, _ -> new FlightFramer(scope)), fields);
  }

  private Multi<Buffer> call(String method, ByteString message) {
    return identity
        .metadata()
        .onItem()
        .transformToMulti(metadata -> grpc.call(SERVICE + method, metadata, message.toByteArray()));
  }

  private static void appendBounded(Buffer whole, Buffer chunk) {
    if (whole.appendBuffer(chunk).length() > IpcMessage.MAX_HEADER) {
      throw new GrpcStatus(Code.DATA_LOSS, "the schema is too large", null);
    }
  }

  private static byte[] schemaOf(Buffer answer) {
    try {
      return UnknownFieldSet.parseFrom(answer.getBytes(GrpcClient.PREFIX_BYTES, answer.length()))
          .getField(FlightInfo.SCHEMA_FIELD_NUMBER)
          .getLengthDelimitedList()
          .getLast()
          .toByteArray();
    } catch (InvalidProtocolBufferException | RuntimeException e) {
      throw new GrpcStatus(Code.DATA_LOSS, "the answer holds no schema", e);
    }
  }

  private static ByteString field(int number, ByteString value) {
    return field(number, UnknownFieldSet.Field.newBuilder().addLengthDelimited(value));
  }

  private static ByteString field(int number, UnknownFieldSet.Field.Builder value) {
    return UnknownFieldSet.newBuilder().addField(number, value.build()).build().toByteString();
  }
}
