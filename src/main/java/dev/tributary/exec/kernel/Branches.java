package dev.tributary.exec.kernel;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import java.util.Arrays;
import java.util.List;

/**
 * CASE and COALESCE. Each branch is evaluated for the rows that take it; their values are gathered
 * branch by branch, and then put back in the order of the rows.
 */
final class Branches {
  private final Frame frame;
  private final ColumnBuilder gathered;
  private final int[] taken;
  private final int[] positions;

  private Branches(Type type, Frame frame) {
    this.frame = frame;
    this.gathered = new ColumnBuilder(type, frame.rows(), frame.arena());
    this.taken = new int[frame.rows()];
    this.positions = new int[frame.rows()];
    Arrays.fill(positions, -1);
  }

  static Kernel ofCase(List<Kernel> arguments, Type type) {
    return frame -> {
      Branches branches = new Branches(type, frame);
      Frame rest = frame.narrowable();
      for (int i = 0; i + 1 < arguments.size(); i += 2) {
        Vector condition = arguments.get(i).evaluate(rest);
        Frame chosen = rest.narrowable();
        if (chosen.retain(condition::trueWord)) {
          branches.add(arguments.get(i + 1).evaluate(chosen), chosen);
        }
        if (!rest.retain(word -> ~condition.trueWord(word))) {
          return branches.merge();
        }
      }
      branches.add(arguments.getLast().evaluate(rest), rest);
      return branches.merge();
    };
  }

  static Kernel ofCoalesce(List<Kernel> arguments, Type type) {
    return frame -> {
      Branches branches = null;
      Frame rest = frame.narrowable();
      for (Kernel argument : arguments) {
        Vector value = argument.evaluate(rest);
        Frame chosen = rest.narrowable();
        chosen.retain(value::validWord);
        boolean more = rest.retain(word -> ~value.validWord(word));
        if (branches == null && !more) {
          return value;
        }
        branches = branches == null ? new Branches(type, frame) : branches;
        branches.add(value, chosen);
        if (!more) {
          break;
        }
      }
      return requireNonNull(branches).merge();
    };
  }

  private void add(Vector value, Frame chosen) {
    int count = chosen.activeRows(taken);
    int first = gathered.length();
    for (int i = 0; i < count; i++) {
      positions[taken[i]] = first + (i & value.mask());
    }
    if (value.isConstant()) {
      gathered.appendRange(value.column(), 0, 1);
    } else {
      gathered.append(value.column(), taken, count);
    }
  }

  private Vector merge() {
    return Vector.of(gathered.build().take(positions, frame.rows(), frame.arena()));
  }
}
