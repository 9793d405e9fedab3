package dev.tributary.image;

import com.mongodb.AutoEncryptionSettings;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCompressor;
import com.mongodb.connection.NettyTransportSettings;
import com.mongodb.internal.connection.Cluster;
import com.mongodb.internal.connection.InternalStreamConnection;
import com.mongodb.internal.connection.StreamFactoryFactory;
import com.mongodb.internal.connection.StreamFactoryHelper;
import com.mongodb.internal.connection.netty.NettyStreamFactoryFactory;
import com.mongodb.internal.dns.JndiDnsClient;
import com.mongodb.internal.session.ServerSessionPool;
import com.mongodb.reactivestreams.client.internal.MongoClientImpl;
import com.mongodb.reactivestreams.client.internal.crypt.Crypt;
import com.mongodb.reactivestreams.client.internal.crypt.Crypts;
import com.mongodb.spi.dns.InetAddressResolver;
import com.oracle.svm.core.annotate.Alias;
import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** Cuts off the parts of MongoDB's driver that no source's options can reach. */
@SuppressWarnings("DoNotCallSuggester") // The library calls them, in place of its own.
final class MongoSubstitutions {
  private MongoSubstitutions() {}

  /** The other transports share a static pool of buffers, which starts a thread. */
  @TargetClass(StreamFactoryHelper.class)
  static final class OnlyNetty {
    @Substitute
    public static StreamFactoryFactory getAsyncStreamFactoryFactory(
        MongoClientSettings settings, InetAddressResolver resolver) {
      return NettyStreamFactoryFactory.builder()
          .applySettings(
              (NettyTransportSettings) Objects.requireNonNull(settings.getTransportSettings()))
          .inetAddressResolver(resolver)
          .build();
    }
  }

  /** It needs libmongocrypt. */
  @TargetClass(Crypts.class)
  static final class NoEncryptedFields {
    @Substitute
    public static Crypt createCrypt(MongoClientSettings client, AutoEncryptionSettings settings) {
      throw new UnsupportedOperationException("Fields cannot be decrypted");
    }
  }

  /** As the original, less {@code Crypt}, which cannot be linked, and threads, which are ours. */
  @TargetClass(MongoClientImpl.class)
  @SuppressWarnings("NullAway.Init")
  static final class NoCryptToClose {
    @Alias AtomicBoolean closed;

    @Alias
    native Cluster getCluster();

    @Alias
    native ServerSessionPool getServerSessionPool();

    @Substitute
    public void close() {
      if (!closed.getAndSet(true)) {
        getServerSessionPool().close();
        getCluster().close();
      }
    }
  }

  @TargetClass(className = "com.mongodb.internal.connection.Compressor")
  static final class Compressor {}

  /** Snappy and Zstandard need JNI libraries. */
  @TargetClass(InternalStreamConnection.class)
  static final class NoCompression {
    @Substitute
    Compressor createCompressor(MongoCompressor compressor) {
      throw new UnsupportedOperationException("Messages cannot be compressed");
    }
  }

  /** The source brings a client of its own. */
  @TargetClass(JndiDnsClient.class)
  static final class NoJndi {
    @Substitute
    public List<String> getResourceRecordData(String name, String type) {
      throw new UnsupportedOperationException("There is no JNDI");
    }
  }
}
