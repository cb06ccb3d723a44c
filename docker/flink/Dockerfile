# The image of every Flink job that weir generates. A job's SQL comes from its ConfigMap.
#
#   docker build -t REPOSITORY docker/flink

FROM maven:3.9-eclipse-temurin-17 AS jars
COPY pom.xml /build/pom.xml
RUN mvn --batch-mode --strict-checksums --file /build/pom.xml \
      org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory=/jars

FROM flink:2.1.0-java17
COPY --from=jars --chown=flink:flink /jars/ /opt/flink/lib/
USER flink
# The plugin writes checkpoints, savepoints and HA data to s3://. sql-gateway.jar is the jarURI of
# the FlinkDeployment.
RUN mkdir /opt/flink/plugins/s3-fs-hadoop /opt/flink/weir \
 && cp /opt/flink/opt/flink-s3-fs-hadoop-*.jar /opt/flink/plugins/s3-fs-hadoop/ \
 && cp /opt/flink/opt/flink-sql-gateway-*.jar /opt/flink/weir/sql-gateway.jar
