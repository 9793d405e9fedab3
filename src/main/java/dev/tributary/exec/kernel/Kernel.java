package dev.tributary.exec.kernel;

import java.util.Arrays;
import java.util.List;

/** A node of a compiled expression. */
interface Kernel {
  /** The values of the frame's active rows. The other rows hold anything, and raise no error. */
  Vector evaluate(Frame frame);

  static Vector[] evaluateAll(List<Kernel> kernels, Frame frame) {
    Vector[] vectors = new Vector[kernels.size()];
    Arrays.setAll(vectors, i -> kernels.get(i).evaluate(frame));
    return vectors;
  }
}
