package dev.tributary.fuzz;

import java.io.IOException;
import java.util.List;

/**
 * A parser or decoder under test. Each class whose name ends in {@code Fuzz} is one, and lies in
 * the package of what it tests. {@code scripts/fuzz} feeds it, and {@link FindingsTest} repeats the
 * inputs in {@code src/test/resources/fuzz/<its name>}.
 */
public interface FuzzTarget {
  /** Valid inputs to start from. */
  List<byte[]> seeds() throws IOException;

  /** Returns if the input is read or properly refused. Whatever it throws is a finding. */
  void accept(byte[] input);
}
