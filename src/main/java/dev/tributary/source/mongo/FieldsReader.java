package dev.tributary.source.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.ColumnBuilder;
import dev.tributary.source.mongo.Stored.Member;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonType;

/** Appends documents to a STRUCT column. A missing field is NULL, and an unknown one is skipped. */
final class FieldsReader {
  private final byte[][] names;
  private final ValueReader[] readers;

  /** An open-addressed table from a name's hash to its field's position, or -1. */
  private final int[] slots;

  FieldsReader(String prefix, List<Member> members) {
    names = new byte[members.size()][];
    readers = new ValueReader[members.size()];
    slots = new int[Integer.highestOneBit(4 * members.size() + 1)];
    Arrays.fill(slots, -1);
    for (int i = 0; i < names.length; i++) {
      Member member = members.get(i);
      names[i] = member.name().getBytes(UTF_8);
      readers[i] = new ValueReader(prefix + member.name().replace(".", "\\."), member.stored());
      slots[slot(names[i], 0, names[i].length)] = i;
    }
  }

  void append(byte[] bytes, int start, ColumnBuilder struct) {
    int row = struct.length();
    int missing = names.length;
    for (int at = start + 4; missing > 0 && bytes[at] != 0; ) {
      BsonType type = BsonType.findByValue(bytes[at]);
      int end = Bson.endOfName(bytes, at + 1);
      int field = slots[slot(bytes, at + 1, end)];
      // Of two fields with one name, the server's filters see the first.
      if (field >= 0 && struct.child(field).length() == row) {
        readers[field].append(type, bytes, end + 1, struct.child(field));
        missing--;
      }
      at = end + 1 + Bson.size(type, bytes, end + 1);
    }
    for (int field = 0; missing > 0; field++) {
      if (struct.child(field).length() == row) {
        struct.child(field).appendNull();
        missing--;
      }
    }
    struct.endNested();
  }

  /** The slot that holds this name, or the empty one where it would go. */
  private int slot(byte[] bytes, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + bytes[i];
    }
    int slot = (hash * 0x9E3779B9) >>> 16 & slots.length - 1;
    while (slots[slot] >= 0
        && !Arrays.equals(names[slots[slot]], 0, names[slots[slot]].length, bytes, from, to)) {
      slot = slot + 1 & slots.length - 1;
    }
    return slot;
  }
}
