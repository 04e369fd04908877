<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lichen</groupId>
    <artifactId>lichen-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>lichen-imagej</artifactId>
  <name>lichen for ImageJ</name>

  <dependencies>
    <dependency>
      <groupId>dev.lichen</groupId>
      <artifactId>lichen</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>net.imagej</groupId>
      <artifactId>ij</artifactId>
      <version>1.53t</version>
      <scope>provided</scope>
    </dependency>
    <!-- Optional, since they are relocated into the jar: a plugin that builds on it needs neither. -->
    <dependency>
      <groupId>com.twelvemonkeys.imageio</groupId>
      <artifactId>imageio-tiff</artifactId>
      <!-- 3.15.0 calls methods that Java 8 lacks. -->
      <version>3.14.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.10.0</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <directory>${lichen.build}/imagej</directory>
    <!-- ImageJ looks only in jars that have an underscore in their names. -->
    <finalName>lichen_imagej</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or else a second build would shade the shaded jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <relocations>
                <relocation>
                  <pattern>com.twelvemonkeys</pattern>
                  <shadedPattern>dev.lichen.imagej.shaded.twelvemonkeys</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.csv</pattern>
                  <shadedPattern>dev.lichen.imagej.shaded.csv</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <!-- Services would change how all of ImageJ reads TIFFs. -->
                  <excludes>
                    <exclude>META-INF/services/**</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>*.dtd</exclude>
                    <exclude>profiles/**</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
