package dev.tributary.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A real kube-apiserver and its etcd on loopback. It validates and stores, and runs no pod. */
public final class KubernetesServer implements AutoCloseable {
  private final Runnable stopEtcd;
  private final Runnable stopApi;
  private final Command kubectl;

  public KubernetesServer() throws IOException {
    Path directory = Cleanup.temporaryDirectory();
    int[] ports = {Ports.free(), Ports.free(), Ports.free()};
    String etcd = "http://127.0.0.1:" + ports[0];
    String peer = "http://127.0.0.1:" + ports[1];
    stopEtcd =
        BackendProcess.start(
            ports[0],
            "etcd",
            "--data-dir=" + directory.resolve("etcd"),
            "--listen-client-urls=" + etcd,
            "--advertise-client-urls=" + etcd,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer);

    Certificates certificates = Certificates.shared();
    String token = UUID.randomUUID().toString();
    Path tokens = Files.writeString(directory.resolve("tokens"), token + ",test,1,system:masters");
    stopApi =
        BackendProcess.start(
            ports[2],
            "kube-apiserver",
            "--etcd-servers=" + etcd,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--secure-port=" + ports[2],
            "--tls-cert-file=" + certificates.serverCertificate(),
            "--tls-private-key-file=" + certificates.serverKey(),
            "--token-auth-file=" + tokens,
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--service-account-issuer=test",
            "--service-account-key-file=" + certificates.serverCertificate(),
            "--service-account-signing-key-file=" + certificates.serverKey(),
            // No controller is there to give a namespace its account.
            "--disable-admission-plugins=ServiceAccount");

    kubectl =
        Command.tool("kubectl")
            .with(
                // An empty file keeps it away from the developer's own clusters.
                "--kubeconfig=" + Files.createFile(directory.resolve("kubeconfig")),
                "--cache-dir=" + directory.resolve("cache"),
                "--server=https://127.0.0.1:" + ports[2],
                "--certificate-authority=" + certificates.ca(),
                "--token=" + token);
    Eventually.holds(() -> kubectl.with("get", "--raw=/readyz").run().code() == 0);
  }

  /** A client with all rights. */
  public Command kubectl() {
    return kubectl;
  }

  @Override
  public void close() {
    stopApi.run();
    stopEtcd.run();
  }
}
