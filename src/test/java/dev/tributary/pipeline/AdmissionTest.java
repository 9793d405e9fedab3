package dev.tributary.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private static final Demand HEAVY = new Demand("heavy", List.of("a"));
  private static final Demand LOOKUP = new Demand("lookup", List.of("a"));

  private final List<Integer> started = new ArrayList<>();
  private int next;

  private Admission<Integer> admission(int running, int perSource, int queued) {
    return new Admission<>(
        new Queries.Limits(running, perSource, queued, Duration.ZERO), started::add);
  }

  private void flood(Admission<Integer> admission, Demand demand) {
    assertThatThrownBy(
            () -> {
              while (true) {
                admission.enter(next++, demand);
              }
            })
        .isInstanceOf(OverloadedException.class);
  }

  @Test
  void floodsOfSeveralPipelinesLeaveAPlaceForAnotherOnTheSameSource() {
    Admission<Integer> admission = admission(128, 96, 1024);
    flood(admission, HEAVY);
    assertThat(admission.running()).isEqualTo(72);
    assertThat(admission.queued()).isEqualTo(576);
    flood(admission, new Demand("second", List.of("a")));
    flood(admission, new Demand("third", List.of("a")));
    assertThat(admission.enter(-1, LOOKUP)).isTrue();
  }

  @Test
  void aSourceThatHangsKeepsOnlyItsOwnPlaces() {
    Admission<Integer> admission = admission(8, 6, 8);
    for (int i = 0; i < 20; i++) {
      flood(admission, new Demand("p" + i, List.of("a")));
    }
    assertThat(List.of(admission.running(), admission.queued())).containsExactly(6, 6);
    assertThat(admission.enter(-1, new Demand("other", List.of("b")))).isTrue();
    assertThatThrownBy(() -> admission.enter(-2, new Demand("join", List.of("a", "b"))))
        .isInstanceOf(OverloadedException.class);
  }

  @Test
  void aFreePlaceGoesToTheKindWithTheFewestRunning() {
    Admission<Integer> admission = admission(2, 2, 100);
    for (int query = 0; query < 10; query++) {
      admission.enter(query, HEAVY);
    }
    assertThat(admission.enter(10, LOOKUP)).isFalse();
    admission.leave(0);
    admission.leave(10);
    admission.leave(3);
    admission.leave(1);
    assertThat(started).containsExactly(10, 2, 4);
  }

  @Test
  void adHocSqlWaitsForItsSourceOnceThatIsKnown() {
    Admission<Integer> admission = admission(2, 1, 4);
    admission.enter(0, HEAVY);
    assertThat(admission.enter(1, Demand.UNKNOWN)).isTrue();
    assertThat(admission.enter(2, Demand.UNKNOWN)).isFalse();
    assertThat(admission.enter(1, new Demand(null, List.of("a")))).isFalse();
    assertThat(started).containsExactly(2);
    admission.leave(0);
    assertThat(started).containsExactly(2, 1);
  }

  @Test
  void inAnyOrderOfEventsTheBoundsHoldAndNoQueryIsStranded() {
    Random random = new Random(10);
    List<List<String>> reads = List.of(List.of(), List.of("a"), List.of("b"), List.of("a", "b"));
    for (int round = 0; round < 200; round++) {
      int most = 1 + random.nextInt(8);
      int perSource = 1 + random.nextInt(most);
      Admission<Integer> admission = admission(most, perSource, 10);
      Map<Integer, Demand> demands = new HashMap<>();
      Set<Integer> running = new HashSet<>();
      for (int step = 0; step < 200; step++) {
        List<Integer> all = admission.all();
        int query =
            all.isEmpty() || random.nextInt(3) > 0 ? next++ : all.get(random.nextInt(all.size()));
        boolean enters = !all.contains(query) || (running.remove(query) && random.nextBoolean());
        if (enters) {
          demands.put(query, new Demand("p" + random.nextInt(2), reads.get(random.nextInt(4))));
          try {
            if (admission.enter(query, demands.get(query))) {
              running.add(query);
            }
          } catch (OverloadedException e) {
            assertThat(admission.all()).doesNotContain(query);
          }
        } else {
          admission.leave(query);
        }
        running.addAll(started);
        started.clear();
        assertThat(running).hasSize(admission.running()).hasSizeLessThanOrEqualTo(most);
        assertThat(running.stream().filter(it -> demands.get(it).sources().contains("a")).count())
            .isLessThanOrEqualTo(perSource);
        assertThat(admission.queued()).isLessThanOrEqualTo(running.isEmpty() ? 0 : 10);
      }
    }
  }

  @Test
  void aTaskWaitsForOneTaskOfEachOtherKind() {
    Queue<Runnable> pool = new ArrayDeque<>();
    Turns turns = new Turns(pool::add);
    StringBuilder order = new StringBuilder();
    for (String task : List.of("a", "b", "c", "d")) {
      turns.of(HEAVY).execute(() -> order.append(task));
    }
    turns.of(LOOKUP).execute(() -> order.append("L"));
    pool.forEach(Runnable::run);
    assertThat(order).hasToString("aLbcd");
  }
}
