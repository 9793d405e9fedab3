package dev.tributary.pipeline;

/** A caller's claim does not fit the parameter that is bound to it. */
public final class ClaimException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String claim;

  ClaimException(String claim, String reason) {
    super("The claim '" + claim + "' does not fit: " + reason, null, false, false);
    this.claim = claim;
  }

  public String claim() {
    return claim;
  }
}
