// Grpc plays echo with a gRPC call for each message.
package main

import (
	"context"
	"flag"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"treadlab.example/internal/echo"
)

// service is what protoc would make of one method that takes and gives bytes.
var service = grpc.ServiceDesc{ServiceName: "Echo", Methods: []grpc.MethodDesc{{
	MethodName: "Say",
	Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		message := new(wrapperspb.BytesValue)
		return message, decode(message)
	},
}}}

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		listener, err := net.Listen("tcp", *listen)
		if err == nil {
			server := grpc.NewServer()
			server.RegisterService(&service, nil)
			err = server.Serve(listener)
		}
		log.Fatal(err)
	}
	var conn *grpc.ClientConn
	echo.Play(func() (_ echo.Stream, err error) {
		if conn != nil { // after a long outage, TCP and gRPC would each wait for minutes before they tried again
			_ = conn.Close()
		}
		if conn, err = grpc.NewClient(*connect, grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
			return nil, err
		}
		return echo.Calls(func(message []byte) ([]byte, error) {
			ctx, cancel := context.WithTimeout(context.Background(), echo.Patience)
			defer cancel()
			reply := new(wrapperspb.BytesValue)
			err := conn.Invoke(ctx, "/Echo/Say", wrapperspb.Bytes(message), reply)
			return reply.GetValue(), err
		}), nil
	})
}
