package dev.tributary.image;

import com.github.benmanes.caffeine.cache.CacheLoader;
import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.util.List;
import org.apache.avro.file.CodecFactory;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;
import org.jspecify.annotations.Nullable;

/** What the Iceberg library looks up by name while it reads a table's metadata. */
public final class IcebergFeature implements Feature {
  /** The records of manifest lists and manifests. */
  private static final List<String> RECORDS =
      List.of(
          "GenericManifestFile",
          "GenericPartitionFieldSummary",
          "GenericManifestEntry",
          "GenericDataFile",
          "GenericDeleteFile",
          "PartitionData");

  /** Caffeine's caches and nodes, for the weak and soft references that the library asks for. */
  private static final List<String> CACHES = List.of("SI", "PW", "WS", "FS", "WILSMS", "FDMS");

  @Override
  public String getDescription() {
    return "Iceberg's metadata";
  }

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    for (String name : RECORDS) {
      Class<?> record = access.findClassByName("org.apache.iceberg." + name);
      RuntimeReflection.register(record);
      RuntimeReflection.register(record.getDeclaredConstructors());
    }
    for (String name : CACHES) {
      Class<?> cache = access.findClassByName("com.github.benmanes.caffeine.cache." + name);
      RuntimeReflection.register(cache);
      RuntimeReflection.register(cache.getDeclaredConstructors());
      RuntimeReflection.register(cache.getDeclaredFields());
    }
    // Caffeine asks each loader whether it overrides loadAll.
    RuntimeReflection.register(CacheLoader.class.getMethods());
    RuntimeResourceAccess.addResource(getClass().getModule(), "iceberg-build.properties");
  }

  /** These need libraries that we leave out. Avro skips a codec that is null. */
  @TargetClass(CodecFactory.class)
  static final class NoLibraryCodecs {
    @Substitute
    public static @Nullable CodecFactory xzCodec(int level) {
      return null;
    }

    @Substitute
    public static @Nullable CodecFactory bzip2Codec() {
      return null;
    }

    @Substitute
    public static @Nullable CodecFactory snappyCodec() {
      return null;
    }

    @Substitute
    public static @Nullable CodecFactory zstandardCodec(int level) {
      return null;
    }

    @Substitute
    public static @Nullable CodecFactory zstandardCodec(int level, boolean sum) {
      return null;
    }

    @Substitute
    public static @Nullable CodecFactory zstandardCodec(int level, boolean sum, boolean pool) {
      return null;
    }
  }
}
