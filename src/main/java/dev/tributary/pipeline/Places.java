package dev.tributary.pipeline;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A bounded number of places, in the process and at each source. A kind of query may take another
 * only while it holds fewer than three times as many as are free. So one kind alone gets three
 * quarters, and however many are busy, some places stay free for a kind that has none.
 */
final class Places<T> {
  private static final long HELD_PER_FREE = 3;

  private final int inAll;
  private final int perSource;
  private final Map<T, Demand> holders = new LinkedHashMap<>();
  private final Multiset<Demand> byKind = HashMultiset.create();
  private final Multiset<String> bySource = HashMultiset.create();

  Places(int inAll, int perSource) {
    this.inAll = inAll;
    this.perSource = perSource;
  }

  boolean haveRoomFor(Demand demand) {
    int free = inAll - holders.size();
    for (String source : demand.sources()) {
      free = Math.min(free, perSource - bySource.count(source));
    }
    return heldBy(demand) < HELD_PER_FREE * free;
  }

  void take(T query, Demand demand) {
    holders.put(query, demand);
    byKind.add(demand);
    bySource.addAll(demand.sources());
  }

  /** The demand for which the query had a place, if it had one. */
  @Nullable Demand free(T query) {
    Demand demand = holders.remove(query);
    if (demand != null) {
      byKind.remove(demand);
      demand.sources().forEach(bySource::remove);
    }
    return demand;
  }

  int heldBy(Demand demand) {
    return byKind.count(demand);
  }

  /** In order of arrival. */
  Set<T> holders() {
    return holders.keySet();
  }
}
