package dev.tributary.storage;

import com.github.davidmoten.aws.lw.client.xml.XmlElement;
import com.github.davidmoten.aws.lw.client.xml.XmlParseException;
import dev.tributary.storage.Transport.Answer;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An element of an answer from AWS. What is absent reads as empty. */
record Xml(@Nullable XmlElement element) {
  static Xml of(Answer answer) throws IOException {
    try {
      return new Xml(XmlElement.parse(answer.text().strip(), false));
    } catch (XmlParseException e) {
      throw new IOException("the server's answer is not XML; is the endpoint that of S3?");
    }
  }

  /** A refusal's status, code and message. The rest of it may repeat a token. */
  static String error(Answer answer) {
    Xml error = refusal(answer);
    return "%d %s %s".formatted(answer.status(), error.text("Code"), error.text("Message")).strip();
  }

  static Xml refusal(Answer answer) {
    try {
      Xml root = of(answer);
      return root.children("Error").stream().findFirst().orElse(root);
    } catch (IOException e) {
      return new Xml(null);
    }
  }

  List<Xml> children(String name) {
    return element == null
        ? List.of()
        : element.childrenWithName(name).stream().map(Xml::new).toList();
  }

  Xml child(String name) {
    return children(name).stream().findFirst().orElse(new Xml(null));
  }

  String text(String child) {
    XmlElement found = child(child).element;
    return found == null ? "" : found.content();
  }
}
