package dev.tributary.source.mongo;

import com.mongodb.spi.dns.DnsClient;
import com.mongodb.spi.dns.DnsException;
import com.mongodb.spi.dns.DnsWithResponseCodeException;
import dev.tributary.source.SourceServices;
import io.vertx.core.Future;
import io.vertx.core.dns.SrvRecord;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/**
 * The SRV and TXT records of a {@code mongodb+srv} name, from Vert.x: the driver's own client needs
 * JNDI, which the native image lacks. The driver calls it on threads that may block.
 */
record DnsRecords(SourceServices services) implements DnsClient {
  @Override
  public List<String> getResourceRecordData(String name, String type) {
    io.vertx.core.dns.DnsClient client = services.vertx().createDnsClient();
    Future<List<String>> records =
        type.equals("SRV")
            ? client.resolveSRV(name).map(all -> all.stream().map(DnsRecords::text).toList())
            : client.resolveTXT(name);
    try {
      return records
          .timeout(services.connectTimeout().toMillis(), TimeUnit.MILLISECONDS)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException e) {
      String message = "No " + type + " record of " + name;
      throw e.getCause() instanceof io.vertx.core.dns.DnsException answer
          ? new DnsWithResponseCodeException(message, answer.code().code(), answer)
          : new DnsException(message, e);
    } finally {
      client.close();
    }
  }

  private static String text(SrvRecord record) {
    return record.priority() + " " + record.weight() + " " + record.port() + " " + record.target();
  }
}
