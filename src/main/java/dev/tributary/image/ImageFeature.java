package dev.tributary.image;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.Metadata;
import org.apache.calcite.runtime.CalciteResource;
import org.apache.calcite.runtime.Resources;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.BuiltInMethod;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeProxyCreation;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;

/**
 * Registers the reflection that our libraries use at run time. There is little, because Quarkus
 * runs every static initialiser during the build. That also puts Calcite's tables in the image, and
 * makes Arrow's {@code Unsafe} a constant, so that reading a buffer compiles to a load.
 */
public final class ImageFeature implements Feature {
  /** Caffeine's classes for strong keys and values, bounded by size or by weight. */
  private static final List<String> CACHES = List.of("SSMS", "SSMW", "PSMS", "PSMW");

  @Override
  public String getDescription() {
    return "Calcite and Caffeine, as Tributary uses them";
  }

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    // The table is filled by reflection on first use, which must be now.
    SqlStdOperatorTable.instance();
    registerMetadata();
    registerMessages();
    dropEnumerableRuntime(access);
    for (String cache : CACHES) {
      register(access.findClassByName("com.github.benmanes.caffeine.cache." + cache));
    }
  }

  /** Each kind of metadata and its handler are proxied for every query that is planned. */
  private static void registerMetadata() {
    Stream.of(BuiltInMetadata.class.getDeclaredClasses())
        .flatMap(kind -> Stream.concat(Stream.of(kind), Stream.of(kind.getDeclaredClasses())))
        .filter(Class::isInterface)
        .forEach(
            type -> {
              register(type);
              RuntimeProxyCreation.register(type);
            });
  }

  /** A message's method builds its result, and the exception in that result's type, by name. */
  private static void registerMessages() {
    Class<?> messages = CalciteResource.class;
    RuntimeResourceAccess.addResourceBundle(messages.getModule(), messages.getName());
    register(messages);
    Stream.of(Resources.class.getDeclaredClasses())
        .filter(Resources.Inst.class::isAssignableFrom)
        .forEach(ImageFeature::register);
    for (var message : messages.getDeclaredMethods()) {
      register(message.getReturnType());
      if (message.getGenericReturnType() instanceof ParameterizedType result
          && result.getActualTypeArguments()[0] instanceof Class<?> exception) {
        RuntimeReflection.register(exception.getConstructors());
      }
    }
  }

  /**
   * {@link BuiltInMethod} holds every method that Calcite's generated code can call, which would
   * compile them all into the image. Planning reads only those of the metadata.
   */
  private static void dropEnumerableRuntime(BeforeAnalysisAccess access) {
    for (Field field : BuiltInMethod.class.getDeclaredFields()) {
      if (Member.class.isAssignableFrom(field.getType())) {
        access.registerFieldValueTransformer(
            field, (_, value) -> value instanceof Member member && plans(member) ? value : null);
      }
    }
  }

  private static boolean plans(Member member) {
    Class<?> owner = member.getDeclaringClass();
    return owner == Object.class || Metadata.class.isAssignableFrom(owner);
  }

  private static void register(Class<?> type) {
    RuntimeReflection.register(type);
    RuntimeReflection.register(type.getDeclaredConstructors());
    RuntimeReflection.register(type.getDeclaredMethods());
    RuntimeReflection.register(type.getDeclaredFields());
  }
}
