package dev.tributary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.job.JobException;
import dev.tributary.job.TimeSpan;
import io.quarkus.runtime.QuarkusApplication;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** What the command line asks for. Each flag stands for a setting, and wins over it. */
sealed interface Arguments {
  /** The system property that names the command, unless it is {@code serve}. */
  String COMMAND = "dev.tributary.command";

  /** There is nothing more to do. */
  record Exit(int code) implements Arguments {}

  /**
   * Start with these system properties.
   *
   * @param command what to do then; null to serve
   * @param order what {@code run} is to do
   */
  record Start(
      Map<String, String> properties,
      @Nullable Class<? extends QuarkusApplication> command,
      @Nullable Order order)
      implements Arguments {}

  /** A job to run, with each parameter's value as it was typed. */
  record Order(
      String job,
      Map<String, String> parameters,
      @Nullable TimeSpan backfill,
      @Nullable String key) {}

  /** Prints help, the version or a mistake, if that is what the arguments come to. */
  static Arguments parse(String... args) {
    CommandLine line = new CommandLine(spec()).setExpandAtFiles(false);
    try {
      ParseResult result = line.parseArgs(args);
      return CommandLine.printHelpIfRequested(result) ? new Exit(0) : start(line, result);
    } catch (ParameterException e) {
      System.err.println("tributary: " + e.getMessage() + " (see --help)");
      return new Exit(CommandLine.ExitCode.USAGE);
    }
  }

  private static Start start(CommandLine line, ParseResult result) {
    String name = result.matchedPositionalValue(0, "serve");
    Class<? extends QuarkusApplication> command =
        switch (name) {
          case "serve" -> null;
          case "check" -> Check.class;
          case "run" -> RunCommand.class;
          default -> throw new ParameterException(line, "Unknown command: '" + name + "'");
        };
    String port = result.matchedOptionValue("--port", "0");
    if (!port.matches("\\d{1,5}")) {
      throw new ParameterException(line, "--port takes a number, not '" + port + "'");
    }
    boolean run = name.equals("run");
    if (run != result.hasMatchedPositional(1)) {
      throw new ParameterException(
          line, run ? "run needs the name of a job" : name + " takes no argument but options");
    }
    Map<String, String> properties = new HashMap<>();
    for (OptionSpec option : result.matchedOptions()) {
      if (option.descriptionKey() != null) {
        // A dollar sign in a setting would start a reference to another.
        String value = option.originalStringValues().getLast().replace("${", "\\${");
        properties.put(option.descriptionKey(), value);
      } else if (!run) {
        throw new ParameterException(line, option.longestName() + " is only for run");
      }
    }
    if (command != null) {
      properties.put("quarkus.http.host-enabled", "false");
      properties.put("quarkus.http.host", "127.0.0.1");
      properties.put("quarkus.log.level", "WARN");
      // A run needs only its own sources, and says so if one is down.
      properties.put("tributary.sources.required", String.valueOf(!run));
      properties.put("tributary.shutdown.delay", "0s");
      properties.put("quarkus.log.console.stderr", String.valueOf(run));
      properties.put(COMMAND, name);
    }
    return new Start(properties, command, run ? order(line, result) : null);
  }

  private static Order order(CommandLine line, ParseResult result) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String pair : result.matchedOptionValue("--param", List.<String>of())) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2) {
        throw new ParameterException(line, "--param takes NAME=VALUE");
      }
      if (parameters.put(parts[0], parts[1]) != null) {
        throw new ParameterException(line, "--param gives '" + parts[0] + "' twice");
      }
    }
    String key = result.matchedOptionValue("--key", null);
    if (key != null && key.isBlank()) {
      throw new ParameterException(line, "--key must not be blank");
    }
    try {
      return new Order(
          result.matchedPositionalValue(1, ""),
          parameters,
          TimeSpan.parse(
              result.matchedOptionValue("--from", null), result.matchedOptionValue("--to", null)),
          key);
    } catch (JobException e) {
      throw new ParameterException(line, e.getMessage());
    }
  }

  /** Built by hand, because annotations would need reflection. */
  private static CommandSpec spec() {
    CommandSpec spec = CommandSpec.create().name("tributary");
    spec.versionProvider(() -> new String[] {"tributary " + version()});
    spec.usageMessage()
        .sortOptions(false)
        .sortSynopsis(false)
        .description("Serves SQL in YAML files as REST endpoints.")
        .footer(
            "%nAll settings, also these, can come from config/application.yaml or the"
                + " environment: see docs/configuration.md.");
    return spec.addPositional(
            PositionalParamSpec.builder()
                .index("0")
                .arity("0..1")
                .paramLabel("COMMAND")
                .type(String.class)
                .description(
                    "serve (the default).",
                    "check: validate the files against the sources.",
                    "run: carry out one job.",
                    "Only serve opens a port.")
                .build())
        .addPositional(
            PositionalParamSpec.builder()
                .index("1")
                .arity("0..1")
                .paramLabel("JOB")
                .type(String.class)
                .description("The name of the job to run.")
                .build())
        .addOption(flag("--ctx", "FILE", "ctx", "The context file, which names the sources."))
        .addOption(
            flag("--pipeline", "PATH", "pipeline", "A pipeline file, or a directory of them."))
        .addOption(flag("--jobs", "PATH", "jobs.path", "A job file, or a directory of them."))
        .addOption(
            flag(
                "--jobs-db",
                "FILE",
                "jobs.db",
                "The ledger of runs (~/.tributary/jobs.db; none for run)."))
        .addOption(flag("--host", "ADDRESS", "http.host", "The address to listen on (127.0.0.1)."))
        .addOption(flag("--port", "N", "http.port", "The port to listen on (8080)."))
        .addOption(
            option("NAME=VALUE", "For run: a parameter's value. May be repeated.", "-p", "--param")
                .type(List.class)
                .auxiliaryTypes(String.class)
                .build())
        .addOption(option("TIME", "For run: backfill from this time on.", "--from").build())
        .addOption(option("TIME", "For run: backfill the times before this.", "--to").build())
        .addOption(
            option("TEXT", "For run: append only once for this key and these parameters.", "--key")
                .build())
        .addOption(
            OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this.").build())
        .addOption(
            OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build());
  }

  private static String version() throws IOException {
    try (InputStream text = Arguments.class.getResourceAsStream("/tributary-version.txt")) {
      return new String(Objects.requireNonNull(text).readAllBytes(), UTF_8).strip();
    }
  }

  private static OptionSpec flag(String name, String label, String setting, String description) {
    return option(label, description, name).descriptionKey("tributary." + setting).build();
  }

  private static OptionSpec.Builder option(String label, String description, String... names) {
    return OptionSpec.builder(names).paramLabel(label).type(String.class).description(description);
  }
}
