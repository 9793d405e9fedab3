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
  }

  /** Throws an IllegalArgumentException that explains a word which is no right. */
  static Rights parse(Collection<String> words) {
    List<Grant> grants = new ArrayList<>();
    for (String word : words) {
      if (word.equals("*")) {
        Arrays.stream(Right.values()).forEach(right -> grants.add(new Grant(right, "", true)));
      } else {
        grants.add(grant(word));
      }
    }
    return new Rights(List.copyOf(grants));
  }

  private static Grant grant(String word) {
    for (Right right : Right.values()) {
      if (!right.isNamed() && word.equals(right.word())) {
        return new Grant(right, "", true);
      }
      if (right.isNamed() && word.startsWith(right.word() + ":")) {
        String name = word.substring(right.word().length() + 1);
        boolean prefix = name.endsWith("*");
        String stem = prefix ? name.substring(0, name.length() - 1) : name;
        if (name.isBlank() || stem.contains("*")) {
          throw new IllegalArgumentException(
              "'" + word + "' needs a name, or the start of one and a final *");
        }
        return new Grant(right, stem, prefix);
      }
    }
    String known =
        Arrays.stream(Right.values())
            .map(right -> right.isNamed() ? right.word() + ":NAME" : right.word())
            .collect(Collectors.joining(", "));
    throw new IllegalArgumentException("'" + word + "' is not a right; they are " + known + ", *");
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
