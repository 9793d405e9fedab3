package dev.tributary;

import io.quarkus.runtime.ImageMode;
import io.quarkus.runtime.JVMUnsafeWarningsControl;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Does what {@code --sun-misc-unsafe-memory-access=allow} does, since a jar's manifest cannot ask
 * for it and the JVM reads the property only from its command line. Quarkus silences the warning,
 * but each access to Arrow memory would still check, by a volatile read, whether it has been given.
 */
final class UnsafeAccess {
  private UnsafeAccess() {}

  /** Respects the flag if it was given. */
  static void allow() {
    if (ImageMode.current().isNativeImage()
        || System.getProperty("sun.misc.unsafe.memory.access") != null) {
      return;
    }
    // Quarkus does this only later, and the calls below would bring the warning.
    JVMUnsafeWarningsControl.disableUnsafeRelatedWarnings();
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Object unsafe = field(type, "theUnsafe").get(null);
      Field option = field(type, "MEMORY_ACCESS_OPTION");
      Object allow = field(option.getType(), "ALLOW").get(null);
      Method put = type.getMethod("putObject", Object.class, long.class, Object.class);
      put.invoke(
          unsafe,
          type.getMethod("staticFieldBase", Field.class).invoke(unsafe, option),
          type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, option),
          allow);
    } catch (ReflectiveOperationException | RuntimeException ignored) {
      // On a JDK that is built differently, the check stays.
    }
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
