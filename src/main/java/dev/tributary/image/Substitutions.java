package dev.tributary.image;

import com.oracle.svm.core.annotate.Alias;
import com.oracle.svm.core.annotate.RecomputeFieldValue;
import com.oracle.svm.core.annotate.RecomputeFieldValue.Kind;
import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.nio.Buffer;
import java.sql.Connection;
import java.util.List;
import java.util.Properties;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.calcite.avatica.UnregisteredDriver;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.Metadata;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutable;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** The parts of our libraries that the image builder replaces. */
@SuppressWarnings("DoNotCallSuggester") // The library calls them, in place of its own.
final class Substitutions {
  private Substitutions() {}

  /** Objects are laid out differently in the image than in the JVM that initialises this class. */
  @TargetClass(MemoryUtil.class)
  static final class ArrowOffset {
    @Alias
    @RecomputeFieldValue(kind = Kind.FieldOffset, declClass = Buffer.class, name = "address")
    static long BYTE_BUFFER_ADDRESS_OFFSET;
  }

  /** Constants are folded by our own evaluator. Calcite's needs Janino, which we leave out. */
  @TargetClass(RexExecutorImpl.class)
  static final class NoConstantCompiler {
    @Substitute
    public void reduce(RexBuilder builder, List<RexNode> constants, List<RexNode> reduced) {
      reduced.addAll(constants);
    }

    @Substitute
    public static RexExecutable getExecutable(
        RexBuilder builder, List<RexNode> expressions, RelDataType row) {
      throw new UnsupportedOperationException("Expressions cannot be compiled");
    }
  }

  /** Every cluster makes this provider, before it is given the proxying one. */
  @TargetClass(JaninoRelMetadataProvider.class)
  static final class NoMetadataCompiler {
    @Substitute
    static <H extends MetadataHandler<?>> H generateCompileAndInstantiate(
        Class<H> type, List<? extends MetadataHandler<? extends Metadata>> handlers) {
      throw new UnsupportedOperationException("Metadata must come from the proxying provider");
    }
  }

  /**
   * Calcite's JDBC driver registers itself, and picocli can open any registered one. That would
   * bring in Calcite's whole runtime.
   */
  @TargetClass(UnregisteredDriver.class)
  static final class NoJdbc {
    @Substitute
    public @Nullable Connection connect(String url, Properties properties) {
      return null;
    }
  }
}
