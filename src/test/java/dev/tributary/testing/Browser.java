package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium. Names under {@code .test} lead to loopback, and no other name resolves. */
public final class Browser implements AutoCloseable {
  private final Process server;
  private final RemoteWebDriver driver;

  /** Skips the calling test on a machine that has no Chromium and cannot install it. */
  public Browser() throws IOException {
    assumeTrue(Command.of("scripts/tool", "chromedriver").run().code() == 0, "needs Chromium");
    Path directory = Cleanup.temporaryDirectory();
    Path log = directory.resolve("log");
    // Given port 0, it takes one that is free for IPv6, and exits if that is taken for IPv4.
    int port = Ports.free();
    server =
        new ProcessBuilder(Command.tool("chromedriver").with("--port=" + port).words())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Cleanup.atExit(this);
    Eventually.holds(() -> !server.isAlive() || Tributary.read(log).contains("successfully"));
    assertThat(server.isAlive()).as("ChromeDriver runs: %s", Tributary.read(log)).isTrue();
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Command.tool("chromium").words().getFirst())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                "--window-size=1280,1270",
                "--user-data-dir=" + directory.resolve("profile"),
                "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (Command.of("id", "-u").output().strip().equals("0")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
    driver = new RemoteWebDriver(URI.create("http://127.0.0.1:" + port).toURL(), options, false);
  }

  public RemoteWebDriver driver() {
    return driver;
  }

  /** Loads the page afresh, even if only the fragment differs. */
  public void open(Object url) {
    driver.get("about:blank");
    driver.get(url.toString());
  }

  /** The texts of what the selector matches now. */
  @SuppressWarnings("unchecked")
  public List<String> texts(String selector) {
    return (List<String>)
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)",
            selector);
  }

  /** Waits until the texts of what the selector matches pass the test, and gives them. */
  public List<String> await(String selector, Predicate<List<String>> test) {
    try {
      Eventually.holds(() -> test.test(texts(selector)));
    } catch (AssertionError e) {
      throw new AssertionError(selector + " in " + texts("body") + errors(), e);
    }
    return texts(selector);
  }

  public void await(String selector, String part) {
    await(selector, texts -> texts.stream().anyMatch(text -> text.contains(part)));
  }

  public WebElement find(String selector) {
    await(selector, texts -> !texts.isEmpty());
    return driver.findElement(By.cssSelector(selector));
  }

  /** Clicks the button or link with this text. */
  public void click(String text) {
    await("a, button", texts -> texts.contains(text));
    driver.findElement(By.xpath("(//a | //button)[. = '" + text + "']")).click();
  }

  public void type(String field, CharSequence... keys) {
    find("[name=" + field + "]").sendKeys(keys);
  }

  /** What the pages have logged as errors since the last call. */
  public List<String> errors() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Saves {@code target/screenshots/NAME.png}. */
  public void screenshot(String name) throws IOException {
    Path directory = Files.createDirectories(Path.of("target/screenshots"));
    Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    if (!server.isAlive()) {
      return;
    }
    try {
      if (driver != null) {
        driver.quit();
      }
    } finally {
      server.descendants().forEach(ProcessHandle::destroyForcibly);
      server.destroyForcibly().onExit().join();
    }
  }
}
