package dev.tributary.source.mongo;

import dev.tributary.source.SourceServices;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Shares one {@link Client} among the sources of a server and login, until the last lets go. */
final class Clients {
  private record Key(Server server, Server.@Nullable Login login) {}

  private final SourceServices services;
  private final Map<Key, Shared> current = new HashMap<>();

  Clients(SourceServices services) {
    this.services = services;
  }

  /** The caller must {@link Shared#release} it. */
  synchronized Shared acquire(Server server, Server.@Nullable Login login) {
    Shared shared = current.computeIfAbsent(new Key(server, login), Shared::new);
    shared.users++;
    return shared;
  }

  /** Opening and closing are rare and block, and closing must work while Vert.x shuts down. */
  private static void aside(Runnable work) {
    Thread.ofPlatform().daemon().name("mongo-client").start(work);
  }

  /** A client that is open, or being opened. */
  final class Shared {
    private final Key key;
    private final CompletableFuture<Client> client;
    private int users;

    private Shared(Key key) {
      this.key = key;
      this.client =
          CompletableFuture.supplyAsync(
              () -> Client.open(key.server, key.login, services), Clients::aside);
    }

    CompletableFuture<Client> client() {
      return client.copy();
    }

    Shared retain() {
      synchronized (Clients.this) {
        users++;
        return this;
      }
    }

    /** Later reads get a new client, while those that are running finish on this one. */
    void retire() {
      synchronized (Clients.this) {
        current.remove(key, this);
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void release() {
      synchronized (Clients.this) {
        if (--users > 0) {
          return;
        }
        retire();
      }
      client.thenAcceptAsync(Client::close, Clients::aside);
    }
  }
}
