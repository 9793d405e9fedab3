package dev.tributary.deploy;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Command;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The Deployment's pod without a container engine: a directory that holds the last stage of the
 * Dockerfile and the volumes, and a process that may write only to the scratch volume.
 */
final class Pod implements AutoCloseable {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private final Path root;
  private final Manifests manifests;
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> entryPoint = new ArrayList<>();
  private Path workingDirectory;
  private String user;

  /**
   * Lays the pod out under {@code root}.
   *
   * @param secret the entries of the Secret that the pod refers to
   * @param edits texts in the ConfigMaps, and what stands for them here
   */
  Pod(Path root, Manifests manifests, Map<String, String> secret, Map<String, String> edits)
      throws IOException {
    this.root = root;
    this.manifests = manifests;
    Path dockerfile =
        Path.of("src/main/docker/Dockerfile." + (Tributary.isNative() ? "native" : "jvm"));
    String stages = Files.readString(dockerfile);
    for (String line : stages.substring(stages.lastIndexOf("\nFROM ")).lines().toList()) {
      String[] words = line.split(" ", 2);
      if (words.length == 2) {
        follow(words[0], words[1]);
      }
    }
    manifests.environment().forEach((name, value) -> environment.put(name, remap(value)));

    JsonNode volumes = manifests.podTemplate().at("/spec/volumes");
    for (JsonNode mount : manifests.container().get("volumeMounts")) {
      JsonNode volume =
          volumes
              .valueStream()
              .filter(v -> v.get("name").equals(mount.get("name")))
              .findAny()
              .get();
      Path directory = Files.createDirectories(inside(mount.get("mountPath").asText()));
      if (volume.has("secret")) {
        project(directory, secret);
      } else if (volume.has("configMap")) {
        project(directory, configMap(volume.at("/configMap/name").asText(), edits));
      }
    }
    Command.of("chmod", "-R", "a=rX", root).output();
    Command.of("chmod", "a+w", inside("/tmp")).output();
  }

  /** The user and group that the image runs as. */
  String user() {
    return user;
  }

  /** With the Deployment's arguments and environment, except that it listens on loopback. */
  Tributary.Launch launch() {
    List<String> command = new ArrayList<>();
    if (Command.of("id", "-u").output().strip().equals("0")) {
      String[] ids = user.split(":", 2);
      Command unprivileged =
          Command.of("setpriv", "--reuid", ids[0], "--regid", ids[1], "--clear-groups")
              .with("--no-new-privs");
      assumeTrue(
          unprivileged.with("test", "-x", entryPoint.getFirst()).run().code() == 0,
          "Only root can reach " + entryPoint.getFirst());
      command.addAll(unprivileged.words());
    }
    command.addAll(entryPoint);
    command.add(command.size() - entryPoint.size() + 1, "-Djava.io.tmpdir=" + inside("/tmp"));
    manifests.container().get("args").forEach(argument -> command.add(remap(argument.asText())));
    return Tributary.launch()
        .installed(command, workingDirectory)
        .environment(environment)
        .set("tributary.http.host", "127.0.0.1");
  }

  @Override
  public void close() {
    Command.of("chmod", "-R", "u+w", root).output();
  }

  private void follow(String instruction, String rest) throws IOException {
    switch (instruction) {
      case "COPY" -> copy(rest.replace("--from=build /build/", "").split(" ", 2));
      case "USER" -> user = rest;
      case "WORKDIR" -> workingDirectory = Files.createDirectories(inside(rest));
      case "ENV" -> environment.put(rest.split("=", 2)[0], rest.split("=", 2)[1]);
      case "ENTRYPOINT" ->
          Reply.parse(rest)
              .valueStream()
              .map(word -> word.asText().equals("java") ? JAVA.toString() : remap(word.asText()))
              .forEach(entryPoint::add);
      case "FROM", "#", "EXPOSE", "CMD" -> {}
      default -> throw new AssertionError("This test does not know " + instruction);
    }
  }

  private void copy(String[] sourceAndTarget) throws IOException {
    Path pattern = Path.of(sourceAndTarget[0]).toAbsolutePath();
    Path target = inside(sourceAndTarget[1]);
    Files.createDirectories(target.getParent());
    try (DirectoryStream<Path> sources =
        Files.newDirectoryStream(pattern.getParent(), pattern.getFileName().toString())) {
      sources.forEach(source -> Command.of("cp", "-R", source, target).output());
    }
  }

  private Map<String, String> configMap(String name, Map<String, String> edits) {
    Map<String, String> files = new HashMap<>();
    manifests
        .get("ConfigMap", name)
        .get("data")
        .forEachEntry((file, text) -> files.put(file, remap(text.asText())));
    edits.forEach((from, to) -> files.replaceAll((_, text) -> text.replace(from, to)));
    return files;
  }

  /** As the kubelet does: each name is a link through {@code ..data} to a versioned directory. */
  private static void project(Path directory, Map<String, String> files) throws IOException {
    Path version = Files.createDirectory(directory.resolve("..version"));
    Files.createSymbolicLink(directory.resolve("..data"), version.getFileName());
    for (var file : files.entrySet()) {
      Files.writeString(version.resolve(file.getKey()), file.getValue());
      Files.createSymbolicLink(directory.resolve(file.getKey()), Path.of("..data", file.getKey()));
    }
  }

  private Path inside(String absolute) {
    return root.resolve(absolute.substring(1));
  }

  private String remap(String text) {
    return text.replace("/etc/tributary", inside("/etc/tributary").toString())
        .replace("/opt/tributary", inside("/opt/tributary").toString());
  }
}
