package dev.tributary.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Assumptions;

/**
 * A TCP proxy on loopback that fails on request. Its threads are virtual, so a count of platform
 * threads does not grow with its connections. Under TLS, byte counts are of the plain text.
 */
public final class FaultProxy implements AutoCloseable {
  private static final long NEVER = Long.MAX_VALUE;

  /** How {@link #breakOnce} ends a connection. */
  public enum Break {
    /** Closed in good order, at the very byte. */
    TRUNCATE,
    RESET,
    /**
     * Closed in good order where the server next stops writing, which it does between two of its
     * messages, batches or pages.
     */
    TRUNCATE_AT_PAUSE
  }

  private record Fault(long after, boolean inAll, Break how) {}

  private final URI target;
  private final SSLContext tls;
  private final boolean needClientCertificate;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicLong requestBytes = new AtomicLong();
  private final AtomicLong responseBytes = new AtomicLong();
  private final AtomicLong allowance = new AtomicLong(NEVER);
  private final AtomicReference<Fault> once = new AtomicReference<>();
  private final int port = Ports.free();
  private ServerSocket listener;
  private Thread acceptor;
  private volatile long stallAfter = NEVER;
  private volatile long cutAfter = NEVER;

  private FaultProxy(String targetUrl, SSLContext tls, boolean needClientCertificate) {
    this.target = URI.create(targetUrl);
    Assumptions.assumeTrue(target.getScheme().equals("http"), "needs a server without TLS");
    this.tls = tls;
    this.needClientCertificate = needClientCertificate;
    listen();
  }

  /** A proxy to the host and port of an http URL. An https URL skips the calling test. */
  public static FaultProxy to(String targetUrl) {
    return new FaultProxy(targetUrl, null, false);
  }

  /** Terminates TLS. ALPN picks h2 if the client offers it, and otherwise http/1.1. */
  public static FaultProxy tls(String targetUrl, Certificates certificates) {
    return new FaultProxy(targetUrl, certificates.serverContext(), false);
  }

  /** As {@link #tls}, and demands a client certificate from the same CA. */
  public static FaultProxy mutualTls(String targetUrl, Certificates certificates) {
    return new FaultProxy(targetUrl, certificates.serverContext(), true);
  }

  public String url() {
    return (tls == null ? "http" : "https") + "://127.0.0.1:" + port;
  }

  public int port() {
    return port;
  }

  /** Closes every connection and refuses new ones. */
  public synchronized void down() {
    closeQuietly(listener);
    try {
      // The port is released only when the accepting thread has woken.
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    dropConnections();
  }

  /** Closes every connection, and goes on accepting new ones. */
  public void dropConnections() {
    // A copy, or the connection of a client that retries at once might be closed too.
    List.copyOf(links).forEach(Link::close);
  }

  /** Listens again on the same port. */
  public synchronized void up() {
    if (listener.isClosed()) {
      listen();
    }
  }

  /** Holds back all responses until {@link #heal}. Requests still pass. */
  public void stall() {
    stallAfter(0);
  }

  /** Holds back each connection's response once it has carried this many more bytes. */
  public void stallAfter(long bytes) {
    restartCounts();
    stallAfter = bytes;
  }

  /** Holds back all responses once the connections together have carried this many more bytes. */
  public void stallAfterInAll(long bytes) {
    allowance.set(bytes);
  }

  /** Closes each connection once it has carried this many more response bytes. */
  public void cutAfter(long bytes) {
    restartCounts();
    cutAfter = bytes;
  }

  /** Ends the first connection that carries this many more response bytes, and no other. */
  public void breakOnce(long bytes, Break how) {
    restartCounts();
    once.set(new Fault(bytes, false, how));
  }

  /** Ends the one connection that brings all of them together to this many more response bytes. */
  public void breakOnceInAll(long bytes, Break how) {
    once.set(new Fault(responseBytes.get() + bytes, true, how));
  }

  /** Whether a connection is still to be broken. */
  public boolean isAboutToBreak() {
    return once.get() != null;
  }

  /** As a firewall that has lost its state: each open connection is reset when it is next used. */
  public void forgetConnections() {
    links.forEach(link -> link.forgotten = true);
  }

  /** Ends stalling, cutting and breaking. Bytes that were held back are delivered. */
  public void heal() {
    once.set(null);
    stallAfter = NEVER;
    allowance.set(NEVER);
    cutAfter = NEVER;
  }

  /** How many connections have been accepted. */
  public int connections() {
    return connections.get();
  }

  public int openConnections() {
    return links.size();
  }

  public long requestBytes() {
    return requestBytes.get();
  }

  public long responseBytes() {
    return responseBytes.get();
  }

  @Override
  public void close() {
    down();
  }

  private void restartCounts() {
    links.forEach(link -> link.carried.set(0));
  }

  private void listen() {
    try {
      ServerSocket socket = new ServerSocket();
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1024);
      listener = socket;
      acceptor = Thread.startVirtualThread(() -> accept(socket));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(ServerSocket socket) {
    try {
      while (true) {
        Link link = new Link(socket.accept());
        connections.incrementAndGet();
        links.add(link);
        Thread.startVirtualThread(link::run);
      }
    } catch (IOException e) {
      closeQuietly(socket);
    }
  }

  private Socket secure(Socket plain) throws IOException {
    SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, null, true);
    socket.setNeedClientAuth(needClientCertificate);
    socket.setHandshakeApplicationProtocolSelector((_, offered) -> chooseProtocol(offered));
    socket.startHandshake();
    return socket;
  }

  private static String chooseProtocol(List<String> offered) {
    return offered.contains("h2") ? "h2" : "http/1.1";
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // The peer has gone already.
    }
  }

  /** One client's connection and its twin to the target. The end of either ends both. */
  private final class Link {
    private final Socket accepted;
    private final Socket server = new Socket();
    private final AtomicLong carried = new AtomicLong();
    private volatile boolean forgotten;

    Link(Socket accepted) {
      this.accepted = accepted;
    }

    void run() {
      try {
        accepted.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        Socket client = tls == null ? accepted : secure(accepted);
        int targetPort = target.getPort() < 0 ? 80 : target.getPort();
        server.connect(new InetSocketAddress(target.getHost(), targetPort));
        Thread.startVirtualThread(() -> carryRequests(client));
        carryResponses(server.getInputStream(), client.getOutputStream());
      } catch (IOException | InterruptedException ignored) {
        // Closing both sides passes the failure on.
      } finally {
        close();
      }
    }

    private void carryRequests(Socket client) {
      byte[] buffer = new byte[16 * 1024];
      try {
        for (int count; (count = client.getInputStream().read(buffer)) >= 0; ) {
          if (forgotten) {
            accepted.setSoLinger(true, 0);
            return;
          }
          requestBytes.addAndGet(count);
          server.getOutputStream().write(buffer, 0, count);
        }
      } catch (IOException ignored) {
        // Closing both sides passes the failure on.
      } finally {
        close();
      }
    }

    private void carryResponses(InputStream from, OutputStream to)
        throws IOException, InterruptedException {
      byte[] buffer = new byte[64 * 1024];
      for (int count; (count = from.read(buffer)) >= 0; ) {
        for (int offset = 0; offset < count; ) {
          Fault fault = once.get();
          boolean exact = fault != null && fault.how() != Break.TRUNCATE_AT_PAUSE;
          long room = Math.min(stallAfter, cutAfter) - carried.get();
          int wanted =
              Math.clamp(Math.min(room, exact ? bytesBefore(fault) : NEVER), 0, count - offset);
          int length =
              (int) Math.min(wanted, allowance.getAndUpdate(left -> Math.max(0, left - wanted)));
          carried.addAndGet(length);
          responseBytes.addAndGet(length);
          to.write(buffer, offset, length);
          offset += length;
          if (carried.get() >= cutAfter || accepted.isClosed()) {
            return;
          }
          if (fault != null
              && bytesBefore(fault) <= 0
              && (exact || from.available() == 0)
              && once.compareAndSet(fault, null)) {
            accepted.setSoLinger(fault.how() == Break.RESET, 0);
            return;
          }
          if (length == 0) {
            Thread.sleep(Duration.ofMillis(20));
          }
        }
      }
    }

    private long bytesBefore(Fault fault) {
      return fault.after() - (fault.inAll() ? responseBytes : carried).get();
    }

    void close() {
      closeQuietly(accepted);
      closeQuietly(server);
      links.remove(this);
    }
  }
}
