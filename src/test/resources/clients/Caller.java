import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Method;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Arrays;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.PipelinesApi;
import org.openapitools.client.model.EdgesParameters;
import org.openapitools.client.model.EdgesRow;

/** Takes the server's URL, and each operation's parameters by its id. Prints what it read. */
public class Caller {
  public static void main(String[] arguments) throws Exception {
    ApiClient client = new ApiClient();
    client.updateBaseUri(arguments[0]);
    ObjectMapper json = client.getObjectMapper();
    PipelinesApi api = new PipelinesApi(client);
    ObjectNode read = json.createObjectNode();

    for (var call : json.readTree(arguments[1]).properties()) {
      Method operation =
          Arrays.stream(PipelinesApi.class.getMethods())
              .filter(it -> it.getName().equals(call.getKey()) && it.getParameterCount() == 2)
              .findFirst()
              .orElseThrow();
      Object parameters = json.treeToValue(call.getValue(), operation.getParameterTypes()[0]);
      JsonNode result = json.valueToTree(operation.invoke(api, parameters, null));
      read.set(call.getKey(), result.get("data"));
    }

    EdgesParameters edges =
        new EdgesParameters()
            .id(9007199254740993L)
            .at(OffsetDateTime.parse("2024-03-01T00:15:00.123+10:30"))
            .day(LocalDate.of(2024, 2, 29))
            .size(EdgesParameters.SizeEnum.X_LARGE);
    EdgesRow row = api.edges(edges, null).getData().getFirst();
    read.put(
        "edges",
        String.join(
            " ",
            Long.toString(row.getId()),
            row.getHuge().toPlainString(),
            row.getExact().toPlainString(),
            Double.toString(row.getNan()),
            Double.toString(row.getLow()),
            String.valueOf(row.getNothing()),
            row.getAt().toInstant().toString(),
            row.getDay().toString(),
            row.getSize(),
            String.valueOf(row.getIds().getFirst())));
    try {
      api.edges(edges.price(java.math.BigDecimal.valueOf(-1)), null);
    } catch (ApiException refusal) {
      read.set("refusal", json.readTree(refusal.getResponseBody()).get("error"));
    }
    System.out.println(read);
  }
}
