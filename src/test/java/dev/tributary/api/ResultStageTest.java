package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.format.Format;
import dev.tributary.format.Style;
import dev.tributary.testing.Reply;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ResultStageTest {
  private static final List<Field> FIELDS = List.of(new Field("text", Type.VARCHAR));
  private static final List<String> MEGABYTE = Collections.nCopies(1024, "x".repeat(1024));

  private final UnpooledByteBufAllocator buffers = new UnpooledByteBufAllocator(true);
  private final Memory memory = new Memory(1 << 30, 1 << 30, Runnable::run);
  private final Scope scope = memory.open("test");

  @AfterEach
  void allMemoryIsGivenBack() {
    assertThat(buffers.metric().usedDirectMemory()).isZero();
    assertThat(memory.allocatedBytes()).isZero();
  }

  static IntStream seeds() {
    return IntStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void chunksAreBoundedAndJoinIntoTheEnvelope(int seed) {
    Random random = new Random(seed);
    int width = 1 << random.nextInt(12);
    List<List<String>> batches = new ArrayList<>();
    for (int i = random.nextInt(5); i > 0; i--) {
      int rows = random.nextInt(4) * random.nextInt(700);
      batches.add(Stream.generate(() -> "é".repeat(random.nextInt(width))).limit(rows).toList());
    }
    List<String> all = batches.stream().flatMap(List::stream).toList();
    int cap = Math.max(1, all.size() + 1 - random.nextInt(3) * random.nextInt(1, 3));

    List<Chunk> chunks =
        encode(Multi.createFrom().iterable(batches), OptionalLong.of(cap))
            .collect()
            .asList()
            .await()
            .indefinitely();

    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (Chunk chunk : chunks) {
      int full = body.size() == 0 ? ResultStage.HELD_BACK_BYTES : ResultStage.CHUNK_BYTES;
      assertThat(chunk.content().readableBytes()).isBetween(chunk.isLast() ? 1 : full, 2 * full);
      body.writeBytes(ByteBufUtil.getBytes(chunk.content()));
      chunk.release();
    }
    assertThat(chunks).filteredOn(Chunk::isLast).hasSize(1);
    JsonNode envelope = Reply.parse(body.toString(UTF_8));
    List<String> expected = all.subList(0, Math.min(cap, all.size()));
    assertThat(envelope.get("data").findValuesAsText("text")).isEqualTo(expected);
    assertThat(envelope.get("rows").asInt()).isEqualTo(expected.size());
    assertThat(envelope.get("truncated").asBoolean()).isEqualTo(all.size() > cap);
  }

  @Test
  void failureWithinTheFirstMegabyteEmitsNothing() {
    Multi<List<String>> rows =
        Multi.createFrom().item(List.of("a")).onCompletion().failWith(new IllegalStateException());
    encode(rows, OptionalLong.empty())
        .subscribe()
        .withSubscriber(AssertSubscriber.create(9))
        .assertFailedWith(IllegalStateException.class)
        .assertHasNotReceivedAnyItem();
  }

  @Test
  void cancellingReleasesTheChunkThatNobodyAskedFor() {
    AssertSubscriber<Chunk> subscriber =
        encode(Multi.createFrom().items(MEGABYTE, MEGABYTE), OptionalLong.empty())
            .subscribe()
            .withSubscriber(AssertSubscriber.create(1));
    assertThat(subscriber.getItems()).singleElement().satisfies(Chunk::release);
    assertThat(buffers.metric().usedDirectMemory()).isPositive();
    subscriber.cancel();
  }

  private Multi<Chunk> encode(Multi<List<String>> rows, OptionalLong maxRows) {
    return scope.pipe(
        rows.map(this::batch),
        _ ->
            new ResultStage(
                Format.JSON.encoder(FIELDS, Style.PLAIN),
                false,
                maxRows,
                System.nanoTime(),
                buffers));
  }

  private Batch batch(List<String> texts) {
    try (Arena arena = scope.arena()) {
      ColumnBuilder column = new ColumnBuilder(Type.VARCHAR, texts.size(), arena);
      texts.forEach(column::append);
      return new Batch(List.of(column.build()), texts.size());
    }
  }
}
