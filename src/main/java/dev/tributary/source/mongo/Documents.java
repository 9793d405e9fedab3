package dev.tributary.source.mongo;

import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonWriter;
import org.bson.codecs.Codec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BsonInput;
import org.bson.io.BsonInputMark;

/** Has the driver give each document as its bytes, with one copy and no parsing. */
final class Documents implements Codec<byte[]> {
  @Override
  public byte[] decode(BsonReader reader, DecoderContext context) {
    BsonInput input = ((BsonBinaryReader) reader).getBsonInput();
    BsonInputMark start = input.getMark(Integer.MAX_VALUE);
    byte[] document = new byte[input.readInt32()];
    start.reset();
    input.readBytes(document);
    start.reset();
    reader.skipValue();
    return document;
  }

  @Override
  public void encode(BsonWriter writer, byte[] document, EncoderContext context) {
    throw new UnsupportedOperationException("MongoDB sources cannot write");
  }

  @Override
  public Class<byte[]> getEncoderClass() {
    return byte[].class;
  }
}
