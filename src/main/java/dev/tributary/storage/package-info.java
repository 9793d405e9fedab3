/**
 * Files in a local directory or under a prefix in S3, behind one blocking interface: {@link
 * dev.tributary.storage.Store}. It knows nothing of what the files hold.
 */
@NullMarked
package dev.tributary.storage;

import org.jspecify.annotations.NullMarked;
