import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * Runs HDFS and YARN on loopback, in the working directory, until its standard input ends. Its
 * argument is a folder, which becomes /data. It prints "ready" once conf/ is there for clients.
 */
public final class MiniCluster {
    private static final int NODES = 2;
    private static final String[] CLIENT_KEYS = {"fs.defaultFS", "dfs.replication",
        YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_SCHEDULER_ADDRESS,
        YarnConfiguration.RM_WEBAPP_ADDRESS};

    private MiniCluster() {}

    public static void main(String[] arguments) throws Exception {
        // Hadoop's threads would keep a JVM alive whose cluster has failed to start.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        Configuration settings = new YarnConfiguration();
        settings.set("yarn.scheduler.capacity.root.queues", "default");
        settings.set("yarn.scheduler.capacity.root.default.capacity", "100");
        settings.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
        settings.set(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, "100");
        settings.set(YarnConfiguration.RM_BIND_HOST, "127.0.0.1");
        settings.set(YarnConfiguration.NM_BIND_HOST, "127.0.0.1");

        try (MiniDFSCluster hdfs =
                 new MiniDFSCluster.Builder(settings, new File("hdfs").getAbsoluteFile()).build();
            MiniYARNCluster yarn = new MiniYARNCluster("yarn", NODES, 1, 1)) {
            hdfs.getFileSystem().copyFromLocalFile(new Path(arguments[0]), new Path("/data"));
            yarn.init(settings);
            yarn.start();
            if (!yarn.waitForNodeManagersToConnect(60_000)) {
                throw new IOException("the node managers did not connect");
            }
            Configuration client = new Configuration(false);
            for (String key : CLIENT_KEYS) {
                client.set(key, yarn.getConfig().get(key));
            }
            // Each overrides only its own part of Hadoop's defaults.
            for (String file : new String[] {"conf/core-site.xml", "conf/yarn-site.xml"}) {
                try (OutputStream stream = new FileOutputStream(file)) {
                    client.writeXml(stream);
                }
            }
            System.out.println("ready");
            System.in.read();
        }
        System.exit(0);
    }
}
