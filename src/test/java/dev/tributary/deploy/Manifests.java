package dev.tributary.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tributary.testing.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** What kustomize makes of a directory. */
record Manifests(List<JsonNode> objects) {
  static Manifests of(String directory) {
    return new Manifests(documents(Command.tool("kubectl").with("kustomize", directory).output()));
  }

  static List<JsonNode> documents(String yaml) {
    JsonMapper mapper = new JsonMapper();
    List<JsonNode> documents = new ArrayList<>();
    new Yaml().loadAll(yaml).forEach(document -> documents.add(mapper.valueToTree(document)));
    return documents;
  }

  JsonNode get(String kind, String name) {
    return objects.stream()
        .filter(object -> object.get("kind").asText().equals(kind))
        .filter(object -> object.at("/metadata/name").asText().equals(name))
        .findAny()
        .orElseThrow(() -> new AssertionError("There is no " + kind + " " + name));
  }

  JsonNode podTemplate() {
    return get("Deployment", "tributary").at("/spec/template");
  }

  JsonNode container() {
    return podTemplate().at("/spec/containers/0");
  }

  Map<String, String> environment() {
    Map<String, String> environment = new HashMap<>();
    for (JsonNode variable : container().get("env")) {
      environment.put(variable.get("name").asText(), variable.get("value").asText());
    }
    return environment;
  }
}
