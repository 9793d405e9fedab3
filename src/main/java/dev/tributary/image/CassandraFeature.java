package dev.tributary.image;

import com.datastax.oss.driver.api.core.data.CqlVector;
import com.datastax.oss.driver.api.core.type.reflect.GenericType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeReflection;

/**
 * For each collection's codec, the driver makes a type token from an anonymous class. That reads
 * the type variables of the method around the class, and wraps them in Guava's proxy.
 */
public final class CassandraFeature implements Feature {
  private static final String GUAVA_TYPE_VARIABLE =
      "com.datastax.oss.driver.shaded.guava.common.reflect.Types$TypeVariableImpl";

  @Override
  public String getDescription() {
    return "The type tokens of Cassandra's driver";
  }

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    RuntimeReflection.register(List.class, Set.class, Map.class, CqlVector.class);
    RuntimeReflection.register(GenericType.class);
    RuntimeReflection.registerAllDeclaredMethods(GenericType.class);
    RuntimeReflection.register(access.findClassByName(GUAVA_TYPE_VARIABLE).getDeclaredMethods());
    Class<?> token;
    for (int i = 1;
        (token = access.findClassByName(GenericType.class.getName() + "$" + i)) != null;
        i++) {
      RuntimeReflection.register(token);
    }
  }
}
