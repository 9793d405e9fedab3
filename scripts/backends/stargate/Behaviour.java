import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** The faults that a test has asked for in one keyspace, and the requests that it has seen. */
final class Behaviour {
  private final Deque<Integer> statuses = new ArrayDeque<>();
  private final List<Map<String, Object>> requests = new ArrayList<>();
  private JsonNode settings = MissingNode.getInstance();
  private int failures;

  /**
   * Replaces the settings, and gives the requests since the last call. The keys are:
   *
   * <ul>
   *   <li>{@code statuses}: the next mutations get these HTTP statuses, and do not run;
   *   <li>{@code hold}: mutations wait until the next call;
   *   <li>{@code fail}, {@code with}, {@code times}: so many statements that have this text, or
   *       value, fail with that gRPC status.
   * </ul>
   */
  synchronized List<Map<String, Object>> change(JsonNode next) {
    settings = next;
    failures = next.path("times").asInt(Integer.MAX_VALUE);
    statuses.clear();
    next.path("statuses").forEach(status -> statuses.add(status.asInt()));
    notifyAll();
    List<Map<String, Object>> seen = List.copyOf(requests);
    requests.clear();
    return seen;
  }

  /** The status that a request is to get. */
  synchronized int received(Map<String, Object> request, boolean mutation)
      throws InterruptedException {
    if (!settings.isMissingNode()) {
      requests.add(request);
    }
    while (mutation && settings.path("hold").asBoolean()) {
      wait();
    }
    return mutation && !statuses.isEmpty() ? statuses.remove() : 200;
  }

  synchronized void check(String statement, List<Object> values) {
    String text = settings.path("fail").textValue();
    if (text != null && (statement.contains(text) || values.contains(text)) && failures-- > 0) {
      throw new IllegalStateException(settings.path("with").asText() + ": as the test asked");
    }
  }
}
