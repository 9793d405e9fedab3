package dev.tributary.source.cassandra;

import com.google.common.base.Ascii;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;

/** A backend's failure, and what the writer is to do about the rows that met it. */
final class Fault extends QueryException {
  private static final long serialVersionUID = 1L;

  /** What went wrong. */
  enum Reach {
    /** The statement is refused for good. */
    REFUSED(Code.SOURCE_FAILED),
    /** A whole request is refused and nothing is written, perhaps for just one of its rows. */
    REQUEST(Code.SOURCE_FAILED),
    /** The credentials or the address are wrong. */
    SETUP(Code.SOURCE_FAILED),
    /** The table is not as it was. */
    SCHEMA(Code.SCHEMA_CHANGED),
    /** This statement failed for now, as when its replicas are down. */
    STATEMENT(Code.SOURCE_UNAVAILABLE),
    /** The server is down or overloaded, so no other row should be sent for a while either. */
    SERVER(Code.SOURCE_UNAVAILABLE);

    private final Code code;

    Reach(Code code) {
      this.code = code;
    }
  }

  private static final int MAX_MESSAGE = 1000;

  private final Reach reach;
  private final String anonymous;

  /** A fault that is found here, without the server. */
  Fault(Reach reach, String message) {
    super(reach.code, message);
    this.reach = reach;
    this.anonymous = message;
  }

  /** {@code what} is a sentence without its subject, which is the server. */
  Fault(Reach reach, String server, String what) {
    super(reach.code, server + " " + Ascii.truncate(what, MAX_MESSAGE, "..."));
    this.reach = reach;
    this.anonymous = "The source " + Ascii.truncate(what, MAX_MESSAGE, "...");
  }

  /**
   * The message without the server's address, which the sender of a row may not be meant to know.
   */
  String anonymous() {
    return anonymous;
  }

  Reach reach() {
    return reach;
  }

  /** Each of many rows can have one, and nobody reads where it was made. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
