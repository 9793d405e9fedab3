package dev.tributary.exec.kernel;

import dev.tributary.batch.Buffer;
import java.util.ArrayList;
import java.util.List;

/** Three-valued logic on bitmaps. */
final class Logic {
  private Logic() {}

  /** AND is decided by FALSE and OR by TRUE. Later arguments see only the undecided rows. */
  static Kernel connect(List<Kernel> arguments, boolean decisive) {
    return frame -> {
      Frame open = frame.narrowable();
      List<Vector> seen = new ArrayList<>();
      for (Kernel argument : arguments) {
        Vector value = argument.evaluate(open);
        seen.add(value);
        if (!open.retain(word -> ~(decisive ? value.trueWord(word) : value.falseWord(word)))) {
          break;
        }
      }
      Buffer known = frame.validity(seen.toArray(Vector[]::new));
      return frame.booleans(
          known == null ? null : frame.bitmap(word -> known.getLong(word) | ~open.activeWord(word)),
          frame.bitmap(word -> decisive ? ~open.activeWord(word) : open.activeWord(word)));
    };
  }

  static Kernel not(Kernel argument) {
    return frame -> {
      Vector value = argument.evaluate(frame);
      return frame.booleans(frame.validity(value), frame.bitmap(value::falseWord));
    };
  }

  static Kernel nullTest(Kernel argument, boolean whenNull) {
    return frame -> {
      Vector value = argument.evaluate(frame);
      return frame.booleans(
          null, frame.bitmap(word -> whenNull ? ~value.validWord(word) : value.validWord(word)));
    };
  }
}
