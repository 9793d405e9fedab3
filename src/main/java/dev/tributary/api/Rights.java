package dev.tributary.api;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a caller has been granted, from words such as {@code sql} and {@code pipeline:cpu_*}. */
record Rights(List<Grant> grants) {
  static final Rights NONE = new Rights(List.of());
  static final Rights ALL = parse(List.of("*"));

  /** A right, for one name or for all names with a prefix. */
  record Grant(Right right, String name, boolean prefix) {
    boolean covers(String other) {
      return prefix ? other.startsWith(name) : other.equals(name);
    }

    String word() {
      return right.isNamed() ? right.word() + ":" + name + (prefix ? "*" : "") : right.word();
    }
  }

  /** Throws an IllegalArgumentException that explains a word which is no right. */
  static Rights parse(Collection<String> words) {
    for (String word : words) {
      if (grants(word).isEmpty()) {
        String known =
            Arrays.stream(Right.values())
                .map(right -> right.isNamed() ? right.word() + ":NAME" : right.word())
                .collect(Collectors.joining(", "));
        throw new IllegalArgumentException(
            "'%s' is not a right; they are %s and *, and a NAME may end in *"
                .formatted(word, known));
      }
    }
    return among(words);
  }

  /** The rights in a list that has other words too, as a token's scopes do. */
  static Rights among(Collection<String> words) {
    return new Rights(words.stream().flatMap(word -> grants(word).stream()).toList());
  }

  private static List<Grant> grants(String word) {
    List<Grant> grants = new ArrayList<>();
    for (Right right : Right.values()) {
      if (word.equals("*") || (!right.isNamed() && word.equals(right.word()))) {
        grants.add(new Grant(right, "", true));
      } else if (right.isNamed() && word.startsWith(right.word() + ":")) {
        String name = word.substring(right.word().length() + 1);
        boolean prefix = name.endsWith("*");
        String stem = prefix ? name.substring(0, name.length() - 1) : name;
        if (!name.isBlank() && !stem.contains("*")) {
          grants.add(new Grant(right, stem, prefix));
        }
      }
    }
    return grants;
  }

  List<String> words() {
    return grants.stream().map(Grant::word).toList();
  }

  Rights and(Rights more) {
    return new Rights(Stream.concat(grants.stream(), more.grants.stream()).distinct().toList());
  }

  boolean coverAll(Right right) {
    return grants.contains(new Grant(right, "", true));
  }

  boolean coverAny(Right right) {
    return grants.stream().anyMatch(grant -> grant.right() == right);
  }

  boolean cover(Right right, String name) {
    for (Grant grant : grants) {
      if (grant.right() == right && grant.covers(name)) {
        return true;
      }
    }
    return false;
  }
}
