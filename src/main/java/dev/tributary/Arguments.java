package dev.tributary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** What the command line asks for. Each flag stands for a setting, and wins over it. */
sealed interface Arguments {
  /** There is nothing more to do. */
  record Exit(int code) implements Arguments {}

  /** Start with these system properties, to serve or only to check. */
  record Start(Map<String, String> properties, boolean check) implements Arguments {}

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
    String command = result.matchedPositionalValue(0, "serve");
    if (!command.equals("serve") && !command.equals("check")) {
      throw new ParameterException(line, "Unknown command: '" + command + "'");
    }
    String port = result.matchedOptionValue("--port", "0");
    if (!port.matches("\\d{1,5}")) {
      throw new ParameterException(line, "--port takes a number, not '" + port + "'");
    }
    Map<String, String> properties = new HashMap<>();
    for (OptionSpec option : result.matchedOptions()) {
      // A dollar sign in a setting would start a reference to another.
      String value = option.originalStringValues().getLast().replace("${", "\\${");
      properties.put(option.descriptionKey(), value);
    }
    boolean check = command.equals("check");
    if (check) {
      properties.put("quarkus.http.host-enabled", "false");
      properties.put("quarkus.http.host", "127.0.0.1");
      properties.put("quarkus.log.level", "WARN");
      properties.put("tributary.sources.required", "true");
      properties.put("tributary.shutdown.delay", "0s");
    }
    return new Start(properties, check);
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
                    "serve (the default), or check: validate the files against the sources and"
                        + " exit, without opening a port.")
                .build())
        .addOption(flag("--ctx", "FILE", "ctx", "The context file, which names the sources."))
        .addOption(
            flag("--pipeline", "PATH", "pipeline", "A pipeline file, or a directory of them."))
        .addOption(flag("--host", "ADDRESS", "http.host", "The address to listen on (127.0.0.1)."))
        .addOption(flag("--port", "N", "http.port", "The port to listen on (8080)."))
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
    return OptionSpec.builder(name)
        .paramLabel(label)
        .type(String.class)
        .descriptionKey("tributary." + setting)
        .description(description)
        .build();
  }
}
