package dev.tributary.job.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.job.TimeSpan;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpansTest {
  @Test
  void slicesCoverTheirSpanOnceAndAreFew() {
    Random random = new Random(3);
    for (int i = 0; i < 2000; i++) {
      long one = i == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(30);
      long other = i == 0 ? Long.MAX_VALUE : random.nextLong() >> random.nextInt(30);
      TimeSpan extent = new TimeSpan(Math.min(one, other), Math.max(one, other));
      Period period = i % 2 == 0 ? Period.DAY : Period.HOUR;
      TimeSpan span = random.nextBoolean() ? TimeSpan.ALL : period.around(extent);

      List<TimeSpan> slices = Spans.slices(span, extent, 6);

      assertThat(slices).hasSizeBetween(1, 258);
      long reached = span.from();
      for (TimeSpan slice : slices) {
        assertThat(slice.from()).isEqualTo(reached).isLessThan(slice.to());
        reached = slice.to();
      }
      assertThat(reached).isEqualTo(span.to()).isGreaterThanOrEqualTo(extent.to());
    }
  }
}
