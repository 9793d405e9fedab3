package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real Prometheus on loopback, which scrapes one Tributary with the labels of a cluster. */
public final class PrometheusServer implements AutoCloseable {
  private final String url;
  private final Runnable stop;

  public PrometheusServer(Tributary target) throws IOException {
    this(target, "unchecked");
  }

  public PrometheusServer(Tributary target, String apiKey) throws IOException {
    Path directory = Cleanup.temporaryDirectory();
    String yaml =
        """
        scrape_configs:
          - job_name: tributary
            scrape_interval: 1s
            metrics_path: /q/metrics
            authorization: {credentials: "%s"}
            static_configs:
              - targets: ["127.0.0.1:%d"]
                labels: {namespace: test}
        """
            .formatted(apiKey, target.port());
    Path config = Files.writeString(directory.resolve("config"), yaml);
    int port = Ports.free();
    url = "http://127.0.0.1:" + port;
    stop =
        BackendProcess.start(
            port,
            "prometheus",
            "--config.file=" + config,
            "--storage.tsdb.path=" + directory.resolve("data"),
            "--web.listen-address=127.0.0.1:" + port);
    Eventually.holds(() -> get("/-/ready").statusCode() == 200);
  }

  /** The series that an expression gives now. Throws if Prometheus refuses it. */
  public JsonNode query(String expression) {
    String body = Http.body(get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8)));
    return Reply.parse(body).at("/data/result");
  }

  @Override
  public void close() {
    stop.run();
  }

  private HttpResponse<String> get(String path) {
    return Http.send("GET", url + path, "", "Accept", "*/*");
  }
}
