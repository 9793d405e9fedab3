package dev.tributary;

import dev.tributary.config.ConfigException;
import io.quarkus.runtime.ApplicationLifecycleManager;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusBindException;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.ConfigValidationException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The entry point. Exits with 1 when it refuses to start or a run fails, and 2 for a bad command
 * line.
 */
@QuarkusMain
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    UnsafeAccess.allow();
    switch (Arguments.parse(args)) {
      case Arguments.Exit(int code) -> System.exit(code);
      case Arguments.Start start -> {
        // FrontDoor checks the URI instead, and answers in the envelope.
        System.setProperty("vertx.disableURIValidation", "true");
        start.properties().forEach(System::setProperty);
        Quarkus.run(start.command(), Main::exit, args);
      }
    }
  }

  private static void exit(int code, @Nullable Throwable failure) {
    if (failure != null) {
      refusal(failure)
          .ifPresentOrElse(
              message -> System.err.println("tributary: " + message),
              () -> failure.printStackTrace(System.err));
    }
    ApplicationLifecycleManager.getDefaultExitCodeHandler().accept(code, failure);
  }

  /** The message, if the failure is the user's to mend and so needs no stack trace. */
  private static Optional<String> refusal(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof QuarkusBindException bind) {
        return Optional.of(
            "cannot listen on %s port %d: it is in use, or the address is not this machine's"
                .formatted(bind.getHost(), bind.getPort()));
      }
      if (cause instanceof ConfigException
          || cause instanceof ConfigValidationException
          || cause instanceof ConfigurationException) {
        return Optional.of(String.valueOf(cause.getMessage()).replaceAll("SRCFG\\d+: ", ""));
      }
    }
    return Optional.empty();
  }
}
