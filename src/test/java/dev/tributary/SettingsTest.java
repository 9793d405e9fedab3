package dev.tributary;

import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.config.WithDefault;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Pattern ROW =
      Pattern.compile("^\\| `(tributary\\.[^`]+)` \\|(?: `([^`]*)`)?", Pattern.MULTILINE);

  @Test
  void theReferenceListsEverySettingWithItsDefault() throws IOException {
    assertListed(Settings.class, "tributary", "docs/configuration.md");
    assertListed(JobSettings.class, "tributary.jobs", "docs/jobs.md");
  }

  private static void assertListed(Class<?> group, String prefix, String page) throws IOException {
    Map<String, String> documented = new TreeMap<>();
    ROW.matcher(Files.readString(Path.of(page)))
        .results()
        .forEach(row -> documented.put(row.group(1), row.group(2)));
    Map<String, String> declared = new TreeMap<>();
    collect(group, prefix, declared);
    assertThat(documented).isEqualTo(declared);
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1, true", "::1, true", "0.0.0.0, false", "::, false", "192.0.2.1, false"})
  void onlyLoopbackAddressesCountAsThisMachinesOwn(String host, boolean loopback) {
    assertThat(ApiSettings.isLoopback(host)).isEqualTo(loopback);
  }

  private static void collect(Class<?> group, String prefix, Map<String, String> defaults) {
    for (Method method : group.getDeclaredMethods()) {
      String name =
          prefix + "." + method.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
      Class<?> type = method.getReturnType();
      if (type.isInterface() && type.getEnclosingClass() == Settings.class) {
        collect(type, name, defaults);
      } else {
        WithDefault value = method.getAnnotation(WithDefault.class);
        defaults.put(name, value == null ? null : value.value());
      }
    }
  }
}
