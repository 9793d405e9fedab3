package dev.tributary.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The rights that {@link Gate} demands before a route runs. Each route has this or {@link Open}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Needs {
  /** For {@link #on}: one name is enough, and the route asks {@link Caller} about each it shows. */
  String ANY = "";

  /** All of these. With none, any caller that has some right. */
  Right[] value();

  /**
   * The path parameter that holds the name for a named right. A route without that parameter needs
   * the right for every name.
   */
  String on() default "name";
}
